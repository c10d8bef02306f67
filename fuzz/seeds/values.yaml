size: [1, 2.5, {name: a}]
turn: !degrees 90
limits: &limits {lower: -1, locked: true, none: null}
copy: *limits
