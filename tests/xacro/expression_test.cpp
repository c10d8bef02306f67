// The expected values are what xacro 2.2 gives under Python 3.11 and PyYAML 6.
#include "tests/xacro/expand.hpp"

namespace clearway::test {
namespace {
struct Case {
  const char* given;
  const char* expected;
};

TEST_F(Xacro, ExpressionsGiveWhatPythonGives) {
  const std::vector<Case> cases{
      {R"py(1 + 2 * 3 - 4, 7 / 2, 4 / 2, -7 // 2, -7 % 3, 7 % -3, 2 ** 10, 2 ** -1, -2 ** 2, 2 ** 3 ** 2)py",
       R"py((3, 3.5, 2.0, -4, 2, -2, 1024, 0.5, -4, 512))py"},
      {R"py(7.5 // 2, -7.5 // 2, -7.5 % 2, 1 // 0.1, 1 % 0.1, -0.0 % 5, 0.0 // -1, -0.0, 0 * -1.0)py",
       R"py((3.0, -4.0, 0.5, 9.0, 0.09999999999999995, 0.0, -0.0, -0.0, -0.0))py"},
      {R"py(5 & 3, 5 | 3, 5 ^ 3, ~5, 1 << 62, -9 >> 1, True & True, True + True, -True)py",
       R"py((1, 7, 6, -6, 4611686018427387904, -5, True, 2, -1))py"},
      {R"py(0.1 + 0.2, 1e16, 1e15, 1e-4, 1e-5, 1.5e300, 5e-324, 100., .5, 1e999, 1e-999, 1_0.0_1, 0x1F, 0o17, 0b11)py",
       R"py((0.30000000000000004, 1e+16, 1000000000000000.0, 0.0001, 1e-05, 1.5e+300, 5e-324, 100.0, 0.5, inf, 0.0, 10.01, 31, 15, 3))py"},
      {R"py(9223372036854775807, -9223372036854775807 - 1, 9007199254740993 == 9007199254740992.0)py",
       R"py((9223372036854775807, -9223372036854775808, False))py"},
      {R"py(1 < 2 < 3, 1 < 3 < 2, 3 < 1 < 1 / 0, 1 == 1.0 != 2, 'a' < 'b', [1, 2] < [1, 3], (1,) == [1], nan == nan)py",
       R"py((True, False, False, True, True, True, False, False))py"},
      {R"py(0 or 'a', 1 and 'b', '' and 1 / 0, not 1 == 2, not [], None is None, 1 is not None)py",
       R"py(('a', 'b', '', True, True, True, True))py"},
      {R"py('a' if 0 else 'b' if 1 else 1 / 0)py", R"py(b)py"},
      {R"py('b' in 'abc', 2 not in [1, 2], 'k' in dict(k=1), 3 in range(3), 1.0 in dict([(True, 2)]))py",
       R"py((True, False, True, False, True))py"},
      {R"py('abcdef'[1], 'abcdef'[-2:], 'abcdef'[::-2], 'abcdef'[4:1:-1], [1, 2, 3][-9:9], (1, 2)[5:], 'été'[1:], len('é'))py",
       R"py(('b', 'ef', 'fdb', 'edc', [1, 2, 3], (), 'té', 1))py"},
      {R"py('ab' * 2, 2 * [0], 'a' * -1, [1] + [2], (1,) + (), 'a' 'b', [*'ab', 1])py",
       R"py(('abab', [0, 0], '', [1, 2], (1,), 'ab', ['a', 'b', 1]))py"},
      {R"py("it's", 'a\tb\\', '\x41\101\u00e9', r'\n', '\d', '''a'b"c''')py",
       R"py(("it's", 'a\tb\\', 'AAé', '\\n', '\\d', 'a\'b"c'))py"},
      {R"py([x * y for x in range(1, 4) if x != 2 for y in (1, 10)], [a + b for a, (b, c) in [(1, (2, 3))]])py",
       R"py(([1, 10, 3, 30], [3]))py"},
      {R"py(python.sum(x * x for x in range(4)), python.any(x > 2 for x in [1, 3]), python.all([]))py",
       R"py((14, True, True))py"},
      {R"py(list(map(lambda x: x + 1, [1, 2])), list(map(float, '1 2'.split())), list(python.filter(None, [0, 1])))py",
       R"py(([2, 3], [1.0, 2.0], [1]))py"},
      {R"py(list(python.zip('ab', [1, 2, 3])), list(python.enumerate('ab', 1)), list(python.reversed(range(9, 0, -4))))py",
       R"py(([('a', 1), ('b', 2)], [(1, 'a'), (2, 'b')], [1, 5, 9]))py"},
      {R"py(python.sorted(['bb', 'a', 'cc'], key=len, reverse=True), python.sorted(python.set([3, 1, 3])))py",
       R"py((['bb', 'cc', 'a'], [1, 3]))py"},
      {R"py(min(2, 1.0, 1), max([1, 5]), max('a', 'bb', key=len), min([], default=3), python.abs(-2), python.divmod(-7, 2))py",
       R"py((1.0, 5, 'bb', 3, 2, (-4, 1)))py"},
      {R"py(round(2.5), round(3.5), round(2.675, 2), round(-0.04, 1), round(1250, -2), round(1250.5, -2), round(7, 1))py",
       R"py((2, 4, 2.67, -0.0, 1200, 1300.0, 7))py"},
      {R"py(int(-2.9), int(' 12 '), int('ff', 16), int('0b11', 0), float('1e3'), float('-Infinity'), bool('False'), str(1.0))py",
       R"py((-2, 12, 255, 3, 1000.0, -inf, True, '1.0'))py"},
      {R"py(python.isinstance(True, int), python.isinstance(1, (str, float)), python.type('') == str, python.ord('é'))py",
       R"py((True, False, True, 233))py"},
      {R"py(dict(b=1, a=[2]), dict(dict(a=1), **dict(a=2)), dict(a=1) | dict(b=2), dict(a=1, b=2) == dict(b=2, a=1))py",
       R"py(({'b': 1, 'a': [2]}, {'a': 2}, {'a': 1, 'b': 2}, True))py"},
      {R"py(dict(a=1).get('b', 2), list(dict(a=1, b=2).items()), list(dict(a=1).keys()), list(dict(a=1).values()))py",
       R"py((2, [('a', 1), ('b', 2)], ['a'], [1]))py"},
      {R"py([(l.append(4), l.pop(0), l.insert(-1, 9), l.extend(l), l.remove(9), l.sort(), l.reverse(), l) for l in [[3, 1]]])py",
       R"py([(None, 3, None, None, None, None, None, [9, 4, 4, 1, 1])])py"},
      {R"py([(d.update(b=2, c=3), d.pop('a'), d.setdefault('b', 5), d['c'], d) for d in [dict(a=1)]], [1, 1].count(1), (4, 5).index(5))py",
       R"py(([(None, 1, 2, 3, {'b': 2, 'c': 3})], 2, 1))py"},
      {R"py(' a  b '.split(), 'a,,b,'.split(','), ' a b c '.split(None, 1), 'a.b.c'.rsplit('.', 1), ''.split(), ''.split(','))py",
       R"py((['a', 'b'], ['a', '', 'b', ''], ['a', 'b c '], ['a.b', 'c'], [], ['']))py"},
      {R"py('-'.join('abc'), ' a '.strip(), 'xxaxx'.lstrip('x'), 'aaa'.replace('a', 'b', 2), 'ab'.replace('', '-'))py",
       R"py(('a-b-c', 'a', 'axx', 'bba', '-a-b-'))py"},
      {R"py('aB c'.upper(), 'aB'.lower(), 'aB c'.title(), 'aB c'.capitalize(), '-5'.zfill(4), 'a'.ljust(3, '.'), 'a'.rjust(2))py",
       R"py(('AB C', 'ab', 'Ab C', 'Ab c', '-005', 'a..', ' a'))py"},
      {R"py('abab'.find('b'), 'abab'.rfind('b'), 'a'.find('z'), 'aaa'.count('aa'), 'ab'.startswith(('x', 'a')), '12'.isdigit())py",
       R"py((1, 3, -1, 1, True, True))py"},
      {R"py('a=b=c'.partition('='), 'a'.rpartition('='), 'l_a'.removeprefix('l_'), 'a.stl'.removesuffix('.stl'))py",
       R"py((('a', '=', 'b=c'), ('', '', 'a'), 'a', 'a'))py"},
      {R"py('%d %5.2f %s %r %03d %-3d| %+.1e %g %X %%' % (2.9, pi, 1.0, 'a', -5, 7, 1234.5, 1e-5, 255), '%(a)s' % dict(a=1))py",
       R"py(("2  3.14 1.0 'a' -05 7  | +1.2e+03 1e-05 FF %", '1'))py"},
      {R"py(radians(90), degrees(1), sin(pi / 6), math.cos(1), atan2(1, -1), sqrt(2), pow(2, 3), exp(1), log(8, 2), tau, e)py",
       R"py((1.5707963267948966, 57.29577951308232, 0.49999999999999994, 0.5403023058681398, 2.356194490192345, 1.4142135623730951, 8.0, 2.718281828459045, 3.0, 6.283185307179586, 2.718281828459045))py"},
      {R"py(floor(-1.5), ceil(1.2), trunc(-1.7), fabs(-1), hypot(0.1, 0.2, 0.3), fmod(-7, 3), copysign(1, -0.0), modf(1.5))py",
       R"py((-2, 2, -1, 1.0, 0.3741657386773941, -1.0, -1.0, (0.5, 1.0)))py"},
      {R"py(factorial(20), gcd(12, -18), lcm(4, 6), prod([2, 3.0]), isclose(1, 1 + 1e-10), dist((0, 0), (3, 4)), isnan(nan))py",
       R"py((2432902008176640000, 6, 12, 6.0, True, 5.0, True))py"},
      {R"py(xacro.tokenize('a, b;c'), xacro.tokenize('a::b', sep=':', skip_empty=False), xacro.dotify(dict(a=dict(b=1))).a.b)py",
       R"py((['a', 'b', 'c'], ['a', '', 'b'], 1))py"},
  };
  for (const auto& [given, expected] : cases) EXPECT_EQ(value_of(std::string("${") + given + "}"), expected) << given;
}

// The first '}' ends a ${...}, but a $(eval ...) may hold braces.
TEST_F(Xacro, FormatsAndDisplaysGiveWhatPythonGives) {
  const std::vector<Case> cases{
      {R"py('{} {!r} {{}}'.format(1.0, 'a'), '{1}{0}{n[0]}'.format('a', 'b', n=[7]))py",
       R"py(("1.0 'a' {}", 'ba7'))py"},
      {R"py('{:.3f} {:+08.2f} {:*^7} {:>4} {:03d} {:b} {:.1%} {:e}'.format(pi, -1.5, 'ab', 1, 7, 5, 0.256, 12))py",
       R"py(3.142 -0001.50 **ab***    1 007 101 25.6% 1.200000e+01)py"},
      {R"py('{:.3} {:.3} {:.3} {:.3} {:8}'.format(1.0, 10.0, 100.0, 1234.5, 0.1))py",
       R"py(1.0 10.0 1e+02 1.23e+03      0.1)py"},
      {R"py(f'{1 + 1}_{pi:.2f}_{"a"!r}{{', {'a': 1, **{'b': 2}}, {k: k * 2 for k in [1, 2]}, 2 in {1, 2})py",
       R"py(("2_3.14_'a'{", {'a': 1, 'b': 2}, {1: 2, 2: 4}, True))py"},
  };
  for (const auto& [given, expected] : cases)
    EXPECT_EQ(value_of(std::string("$(eval ") + given + ")"), expected) << given;
}

TEST_F(Xacro, AnExpressionThatIsWrongOrUnsupportedIsRefused) {
  const std::vector<Case> cases{
      {"1 / 0", "division by zero"},
      {"1.0 % 0", "division by zero"},
      {"2 ** 63", "overflows"},
      {"9223372036854775807 + 1", "overflows"},
      {"99999999999999999999", "overflows"},
      {"int(1e30)", "overflows"},
      {"-(-9223372036854775807 - 1)", "overflows"},
      {"1 << 64", "overflows"},
      {"(-8) ** 0.5", "real number"},
      {"sqrt(-1)", "domain"},
      {"'a' + 1", "between str 'a' and int"},
      {"'a' < 1", "not supported"},
      {"[1][1]", "out of range"},
      {"dict(a=1)['b']", "no key 'b'; it has 'a'"},
      {"float('1,5')", "expected a number"},
      {"007", "not a number"},
      {"1j", "syntax"},
      {"1 +", "ends too soon"},
      {"(x := 1)", "':='"},
      {"'a", "closing quote"},
      {"true", "True and False"},
      {"open('f')", "'open' is unknown"},
      {"__import__('os')", "two underscores"},
      {"''.__class__", "two underscores"},
      {"python.hash('a')", "not supported"},
      {"'é'.upper()", "ASCII"},
      {"list(python.set('ab'))", "arbitrary"},
      {"map(str, [1])", "iterator"},
      {"[list(m) + list(m) for m in [map(str, [1])]]", "read twice"},
      {"1000 is 1000", "use '=='"},
      {"'%#x' % 1", "not supported"},
      {"'%d' % (1, 2)", "more values"},
      {"len(1, 2)", "2 arguments"},
      {"round(1, digits=2)", "'digits'"},
      {"sorted([nan, 1])", "nan"},
      {"xacro.fatal('no', 'arm')", "no arm"},
  };
  for (const auto& [given, expected] : cases) {
    EXPECT_THAT(error_of(holding(std::string("${") + given + "}")), mentions("robot.xacro:1: ", expected, given));
  }
}

TEST_F(Xacro, YamlHasTheTypesOfPyYaml) {
  const std::vector<Case> cases{
      {"[yes, Off, y, ~, null, 'null', '1', !!str 2, !!float 3]",
       "[True, False, 'y', None, None, 'null', '1', '2', 3.0]"},
      {"[010, 08, 0x1F, -0b11, 1_000, 1:30, +7, 0]", "[8, '08', 31, -3, 1000, 90, 7, 0]"},
      {"[1e3, 1.0e3, 1.0e+3, 1., .5, -.5, -0.0, -.inf, 1:30.5]",
       "['1e3', '1.0e3', 1000.0, 1.0, 0.5, '-.5', -0.0, -inf, 90.5]"},
      {"[!degrees 90, !radians pi/2, !millimeters 5, !inches 2, !foot 1, !meters 2]",
       "[1.5707963267948966, 1.5707963267948966, 0.005, 0.0508, 0.3048, 2.0]"},
      {"a: &a {x: 1, y: 2}\nb: &b {x: 3}\nc: {z: 0, <<: [*b, *a], y: 4}\n1: *b",
       "{'a': {'x': 1, 'y': 2}, 'b': {'x': 3}, 'c': {'x': 3, 'y': 4, 'z': 0}, 1: {'x': 3}}"},
      {"", "None"},
  };
  for (const auto& [given, expected] : cases) {
    folder.write("a.yaml", given);
    EXPECT_EQ(value_of("${xacro.load_yaml('a.yaml')}"), expected) << given;
  }
}

TEST_F(Xacro, YamlKeysAreAttributesAndWhatIsTakenOutIsACopy) {
  folder.write("a.yaml", "arm: {joints: [{name: a}, {name: b}]}\nmade: 2020-01-02");
  const std::string load = "<xacro:property name='y' value=\"${load_yaml('a.yaml')}\"/>";
  EXPECT_EQ(value_of("${y.arm['joints'][1].name} ${[j.name for j in y.arm.joints]}", load), "b ['a', 'b']");
  EXPECT_EQ(value_of("${y.arm.joints.pop()['name']} ${len(y.arm.joints)}", load), "b 2");
  EXPECT_THAT(error_of(load + holding("${y.leg}")), mentions("no key 'leg'", "'arm'"));
  EXPECT_THAT(error_of(load + holding("${y.made}")), mentions("date"));
}

TEST_F(Xacro, BadYamlIsRefusedWithItsLine) {
  const std::vector<Case> cases{
      {"a: 1\nb: !!python/object/apply:os.getcwd []", "a.yaml:2: the YAML tag"},
      {"a: 1\nb: ]", "a.yaml:2: this is not valid YAML"},
      {"a: 1\n---\nb: 2", "more than one"},
      {"&a [*a]", "its own anchor"},
      {"a: !degrees load_yaml('a.yaml')", "may not load another"},
  };
  for (const auto& [given, expected] : cases) {
    folder.write("a.yaml", given);
    EXPECT_THAT(error_of(holding("${xacro.load_yaml('a.yaml')}")), mentions("robot.xacro:1", expected));
  }
}
}  // namespace
}  // namespace clearway::test
