// Shapes as three.js objects.

/** Faces that meet at more than 35 degrees keep a sharp edge. */
const CREASE_COSINE = Math.cos((35 * Math.PI) / 180);
/** Round a vertex with more faces than this, such as the middle of a disc, each face keeps its own normal. */
const MOST_FACES_TO_SMOOTH = 200;
/** A cloud with more points than this is drawn as dots. */
const MOST_SOLID_POINTS = 200000;

/** @param {string} base64 */
function decode(base64) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let i = 0; i < text.length; ++i) bytes[i] = text.charCodeAt(i);
  return bytes.buffer;
}

/** @param {string} base64 */
export function floats(base64) {
  return new Float32Array(decode(base64));
}

/**
 * Triangles that are smooth where the surface is curved, and sharp at its edges.
 * @param {MeshData} mesh
 */
function meshGeometry(mesh) {
  const vertices = floats(mesh.vertices);
  const corners = new Uint32Array(decode(mesh.triangles));
  const positions = new Float32Array(corners.length * 3);
  corners.forEach((vertex, corner) => positions.set(vertices.subarray(vertex * 3, vertex * 3 + 3), corner * 3));

  const faceNormals = new Float32Array(corners.length);
  const angles = new Float32Array(corners.length);
  /** @type {number[][]} */
  const cornersAt = Array.from({ length: vertices.length / 3 }, () => []);
  const [at, a, b] = [new THREE.Vector3(), new THREE.Vector3(), new THREE.Vector3()];
  corners.forEach((vertex, corner) => {
    const first = corner - (corner % 3);
    at.fromArray(positions, corner * 3);
    a.fromArray(positions, (first + ((corner + 1) % 3)) * 3).sub(at);
    b.fromArray(positions, (first + ((corner + 2) % 3)) * 3).sub(at);
    const along = a.dot(b);
    angles[corner] = Math.atan2(a.cross(b).length(), along);
    a.normalize().toArray(faceNormals, first);
    cornersAt[vertex].push(corner);
  });

  const normals = new Float32Array(positions.length);
  corners.forEach((vertex, corner) => {
    a.fromArray(faceNormals, corner - (corner % 3));
    at.set(0, 0, 0);
    for (const other of cornersAt[vertex].length > MOST_FACES_TO_SMOOTH ? [corner] : cornersAt[vertex]) {
      b.fromArray(faceNormals, other - (other % 3));
      if (a.dot(b) > CREASE_COSINE) at.addScaledVector(b, angles[other]);
    }
    at.normalize().toArray(normals, corner * 3);
  });
  const geometry = new THREE.BufferGeometry();
  geometry.setAttribute("position", new THREE.BufferAttribute(positions, 3));
  geometry.setAttribute("normal", new THREE.BufferAttribute(normals, 3));
  return geometry;
}

/**
 * A sphere with its halves moved apart along z.
 * @param {number} radius
 * @param {number} length
 */
function capsuleGeometry(radius, length) {
  const geometry = new THREE.SphereBufferGeometry(radius, 32, 25).rotateX(Math.PI / 2); // No ring on the equator.
  const position = geometry.getAttribute("position");
  for (let i = 0; i < position.count; ++i) {
    position.setZ(i, position.getZ(i) + (Math.sign(position.getZ(i)) * length) / 2);
  }
  return geometry;
}

/**
 * @param {Cloud["type"]} type
 * @param {Float32Array} centres
 * @param {Float32Array} widths
 * @param {THREE.Material} material
 * @returns {THREE.Object3D}
 */
export function cloudObject(type, centres, widths, material) {
  const count = widths.length;
  const dots = new THREE.BufferGeometry();
  dots.setAttribute("position", new THREE.BufferAttribute(centres, 3));
  if (count > MOST_SOLID_POINTS) {
    const mean = widths.reduce((sum, width) => sum + width) / count;
    return new THREE.Points(dots, new THREE.PointsMaterial({ size: 3 * mean }));
  }

  const one =
    type === "cubes"
      ? new THREE.BoxBufferGeometry(1, 1, 1)
      : new THREE.SphereBufferGeometry(0.5, count > 5000 ? 6 : 12, count > 5000 ? 4 : 8);
  const solids = new THREE.InstancedMesh(one, material, count);
  const place = new THREE.Matrix4();
  const centre = new THREE.Vector3();
  widths.forEach((width, i) => {
    solids.setMatrixAt(i, place.makeScale(width, width, width).setPosition(centre.fromArray(centres, 3 * i)));
  });
  // three.js would take the bounds of all from those of one, and try a ray against every one.
  dots.computeBoundingBox();
  one.boundingBox = dots.boundingBox;
  solids.frustumCulled = false;
  solids.raycast = () => {};
  return solids;
}

/**
 * @param {THREE.Object3D} object
 * @param {Pose} pose
 */
export function setPose(object, pose) {
  object.position.fromArray(pose);
  object.quaternion.fromArray(pose, 3);
}

/**
 * The box around an object's own shape, in the world.
 * @param {THREE.Object3D} object
 */
export function boundsOf(object) {
  const { geometry } = /** @type {THREE.Mesh} */ (object);
  if (!geometry.boundingBox) geometry.computeBoundingBox();
  return geometry.boundingBox.clone().applyMatrix4(object.matrixWorld);
}

/** Makes objects from parts. Those of the same kind or mesh share their triangles. */
export class Shapes {
  /** @param {MeshData[]} meshes */
  constructor(meshes) {
    this.meshes = meshes.map(meshGeometry);
    this.box = new THREE.BoxBufferGeometry(1, 1, 1);
    this.sphere = new THREE.SphereBufferGeometry(1, 32, 20);
    this.cylinder = new THREE.CylinderBufferGeometry(1, 1, 1, 48).rotateX(Math.PI / 2);
    /** @type {Map<THREE.BufferGeometry, THREE.BufferGeometry>} */
    this.edges = new Map([this.box, this.cylinder].map((shape) => [shape, new THREE.EdgesGeometry(shape, 30)]));
    this.edgeMaterial = new THREE.LineBasicMaterial({ color: 0x1b2430, transparent: true, opacity: 0.22 });
  }

  /**
   * @param {Part} part
   * @param {THREE.Material} material
   * @param {boolean} outlined Whether a box or a cylinder gets lines on its edges.
   */
  make(part, material, outlined) {
    const object = this.unposed(part.shape, material);
    setPose(object, part.pose);
    const edges =
      outlined && object instanceof THREE.Mesh && this.edges.get(/** @type {THREE.BufferGeometry} */ (object.geometry));
    if (edges) object.add(new THREE.LineSegments(edges, this.edgeMaterial));
    return object;
  }

  /**
   * @param {Shape} shape
   * @param {THREE.Material} material
   * @returns {THREE.Object3D}
   */
  unposed(shape, material) {
    /** @type {(geometry: THREE.BufferGeometry, size: number[]) => THREE.Mesh} */
    const scaled = (geometry, size) => {
      const mesh = new THREE.Mesh(geometry, material);
      mesh.scale.fromArray(size.map((side) => Math.max(side, 1e-5))); // A flat shape's matrix must have an inverse.
      return mesh;
    };
    switch (shape.type) {
      case "box":
        return scaled(this.box, shape.size);
      case "sphere":
        return scaled(this.sphere, [shape.radius, shape.radius, shape.radius]);
      case "cylinder":
        return scaled(this.cylinder, [shape.radius, shape.radius, shape.length]);
      case "capsule":
        return new THREE.Mesh(capsuleGeometry(shape.radius, shape.length), material);
      case "mesh":
        return new THREE.Mesh(this.meshes[shape.mesh], material);
      case "balls":
      case "cubes":
        return cloudObject(shape.type, floats(shape.centres), floats(shape.widths), material);
    }
  }
}
