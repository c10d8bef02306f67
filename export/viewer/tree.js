// A tree of boxes over the triangles of a mesh or the points of a cloud.

const MOST_IN_A_LEAF = 12;

/** @typedef {{box: THREE.Box3, items: Uint32Array, halves?: TreeNode[]}} TreeNode */

export class BoxTree {
  /**
   * @param {number} count
   * @param {(item: number, box: THREE.Box3) => void} boxOf Sets the box to that of an item.
   */
  constructor(count, boxOf) {
    const box = new THREE.Box3();
    this.corners = new Float32Array(6 * count);
    for (let item = 0; item < count; ++item) {
      boxOf(item, box);
      box.min.toArray(this.corners, 6 * item);
      box.max.toArray(this.corners, 6 * item + 3);
    }
    this.root = this.node(new Uint32Array(count).map((_, item) => item));
  }

  /**
   * @param {Uint32Array} items
   * @returns {TreeNode}
   */
  node(items) {
    const [low, high] = [Array(3).fill(Infinity), Array(3).fill(-Infinity)];
    for (const item of items) {
      for (let axis = 0; axis < 3; ++axis) {
        low[axis] = Math.min(low[axis], this.corners[6 * item + axis]);
        high[axis] = Math.max(high[axis], this.corners[6 * item + 3 + axis]);
      }
    }
    return { box: new THREE.Box3(new THREE.Vector3().fromArray(low), new THREE.Vector3().fromArray(high)), items };
  }

  /**
   * A node is split when a search first enters it, so that most of a large cloud never is.
   * @param {TreeNode} node
   */
  split({ box, items }) {
    const sides = box.getSize(new THREE.Vector3()).toArray();
    const axis = sides.indexOf(Math.max(...sides));
    const middle = box.min.getComponent(axis) + box.max.getComponent(axis);
    let count = 0;
    items.forEach((item, index) => {
      if (this.corners[6 * item + axis] + this.corners[6 * item + 3 + axis] >= middle) return;
      items[index] = items[count];
      items[count++] = item;
    });
    if (Math.min(count, items.length - count) < items.length / 50) count = items.length >> 1;
    return [this.node(items.subarray(0, count)), this.node(items.subarray(count))];
  }

  /**
   * Visits the items in every box that costs less than a bound, the cheapest box first.
   * @param {(box: THREE.Box3) => number} cost
   * @param {() => number} bound
   * @param {(item: number) => void} visit
   */
  search(cost, bound, visit, node = this.root) {
    if (node.items.length <= MOST_IN_A_LEAF) return node.items.forEach((item) => visit(item));
    node.halves ??= this.split(node);
    const costs = node.halves.map((half) => cost(half.box));
    for (const half of costs[0] <= costs[1] ? [0, 1] : [1, 0]) {
      if (costs[half] < bound()) this.search(cost, bound, visit, node.halves[half]);
    }
  }
}
