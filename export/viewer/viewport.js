// The camera, the lights and the floor.
import { byId } from "./dom.js";

const FIELD_OF_VIEW = 32;
/** A share of the way from the middle of the view to its edge. */
const WELL_INSIDE = 0.7;
/** What one key does: radians of orbit, a share of the camera's distance to pan by, and a factor on that distance. */
const KEY_TURN = Math.PI / 18;
const KEY_PAN = 0.03;
const KEY_ZOOM = 1.2;
/** @type {Record<string, number[] | undefined>} To the right and up, by the key's place on the keyboard. */
const KEY_WAYS = { KeyW: [0, 1], KeyA: [-1, 0], KeyS: [0, -1], KeyD: [1, 0] };

/**
 * A grid that fades into the distance, and catches shadows.
 * @param {number} size Of the scene.
 */
function makeFloor(size) {
  const step = 10 ** Math.round(Math.log10(size / 12));
  const grid = new THREE.ShaderMaterial({
    uniforms: { cell: { value: step }, reach: { value: 1.4 * size } },
    vertexShader: `
      varying vec2 place;
      void main() {
        place = position.xy;
        gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
      }`,
    fragmentShader: `
      uniform float cell, reach;
      varying vec2 place;
      float line(vec2 p) {
        vec2 pixels = abs(fract(p - 0.5) - 0.5) / fwidth(p);
        return 1.0 - min(min(pixels.x, pixels.y), 1.0);
      }
      void main() {
        float strength = max(0.12 * line(place / cell), 0.28 * line(place / (5.0 * cell)));
        gl_FragColor = vec4(0.3, 0.37, 0.46, strength * (1.0 - smoothstep(0.25 * reach, reach, length(place))));
      }`,
    extensions: { derivatives: true },
    transparent: true,
    depthWrite: false,
  });
  const plane = new THREE.PlaneBufferGeometry(3 * size, 3 * size);
  const shadow = new THREE.Mesh(plane, new THREE.ShadowMaterial({ opacity: 0.13, depthWrite: false }));
  shadow.receiveShadow = true;
  const floor = new THREE.Group().add(new THREE.Mesh(plane, grid), shadow);
  floor.renderOrder = -1;
  return floor;
}

export class Viewport {
  /**
   * Throws if the browser has no WebGL.
   * @param {object} view
   * @param {THREE.Box3} view.bounds What fills it.
   * @param {THREE.Vector3} view.direction From there to the camera.
   * @param {THREE.Vector3[]} view.points Those that must be well inside it.
   * @param {number} floorHeight
   * @param {() => void} prepare Called before each picture is drawn.
   */
  constructor({ bounds, direction, points }, floorHeight, prepare) {
    this.prepare = prepare;
    this.canvas = byId("canvas", HTMLCanvasElement);
    this.renderer = new THREE.WebGLRenderer({ canvas: this.canvas, antialias: true, alpha: true });
    this.renderer.gammaOutput = true;
    this.renderer.gammaFactor = 2.2;
    this.renderer.shadowMap.enabled = true;
    this.renderer.shadowMap.type = THREE.PCFSoftShadowMap;
    this.bounds = bounds;
    this.direction = direction;
    this.points = points;
    this.centre = bounds.getCenter(new THREE.Vector3());
    this.size = bounds.getSize(new THREE.Vector3()).length();
    this.pending = false;

    const floor = makeFloor(this.size);
    floor.position.set(this.centre.x, this.centre.y, floorHeight - this.size / 1000);
    this.scene = new THREE.Scene().add(floor);
    this.camera = new THREE.PerspectiveCamera(FIELD_OF_VIEW, 1, this.size / 50, this.size * 60);
    this.camera.up.set(0, 0, 1);
    this.addLights();
    this.controls = new THREE.OrbitControls(this.camera, this.canvas);
    this.controls.screenSpacePanning = true;
    this.controls.enableKeys = false;
    this.controls.maxDistance = this.size * 30;
    this.controls.addEventListener("change", () => this.redraw());
    this.resize();
    this.reset();
    new ResizeObserver(() => this.resize()).observe(this.canvas);
    addEventListener("keydown", (event) => this.onKey(event));
  }

  /** @param {KeyboardEvent} event */
  onKey(event) {
    if (event.altKey || event.ctrlKey || event.metaKey || event.target instanceof HTMLSelectElement) return;
    const { camera, controls } = this;
    const offset = camera.position.clone().sub(controls.target);
    const way = KEY_WAYS[event.code];
    if (way && event.shiftKey) {
      const shift = new THREE.Vector3(way[0], way[1], 0).applyQuaternion(camera.quaternion);
      controls.target.addScaledVector(shift, KEY_PAN * offset.length());
    } else if (way) {
      const fromAbove = offset.angleTo(camera.up);
      const rise = fromAbove - Math.max(0.01, Math.min(fromAbove - way[1] * KEY_TURN, Math.PI - 0.01));
      offset.applyAxisAngle(offset.clone().cross(camera.up).normalize(), rise);
      offset.applyAxisAngle(camera.up, way[0] * KEY_TURN);
    } else if (["+", "=", "-", "_"].includes(event.key)) {
      offset.multiplyScalar("+=".includes(event.key) ? 1 / KEY_ZOOM : KEY_ZOOM);
    } else {
      if (event.key.toLowerCase() === "r") this.reset();
      return;
    }
    event.preventDefault();
    camera.position.copy(controls.target).add(offset);
    controls.update();
  }

  /**
   * Looks at a point from nearby, and from the same side as before.
   * @param {THREE.Vector3} point
   */
  closeIn(point) {
    const offset = this.camera.position
      .clone()
      .sub(this.controls.target)
      .clampLength(0, 0.7 * this.size);
    this.controls.target.copy(point);
    this.camera.position.copy(point).add(offset);
    this.controls.update();
  }

  /**
   * Puts an element over a point of the scene, or hides it if that is out of view.
   * @param {HTMLElement} element
   * @param {THREE.Vector3 | undefined} point
   */
  pin(element, point) {
    this.camera.updateMatrixWorld();
    const place = point?.clone().project(this.camera);
    element.hidden = !place || place.toArray().some((value) => Math.abs(value) > 1);
    if (place) Object.assign(element.style, { left: `${50 + 50 * place.x}%`, top: `${50 - 50 * place.y}%` });
  }

  addLights() {
    const sky = new THREE.HemisphereLight(0xffffff, 0x6c7380, 0.52);
    sky.position.set(0, 0, 1);
    const sun = new THREE.DirectionalLight(0xfff6ea, 0.46);
    const towardsSun = this.direction
      .clone()
      .applyAxisAngle(sky.position, -0.9)
      .setZ(1.7)
      .setLength(2 * this.size);
    sun.position.copy(this.centre).add(towardsSun);
    sun.target.position.copy(this.centre);
    sun.castShadow = true;
    sun.shadow.mapSize.set(2048, 2048);
    sun.shadow.bias = -0.0002;
    const half = 0.8 * this.size;
    Object.assign(sun.shadow.camera, {
      left: -half,
      right: half,
      bottom: -half,
      top: half,
      near: 0,
      far: 4 * this.size,
    });
    const headlight = new THREE.DirectionalLight(0xffffff, 0.16);
    headlight.position.set(0.5, 0.2, 1);
    this.scene.add(sky, sun, sun.target, this.camera.add(headlight, headlight.target));
  }

  resize() {
    const [width, height] = [Math.max(this.canvas.clientWidth, 1), Math.max(this.canvas.clientHeight, 1)];
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    this.redraw();
  }

  /** Goes back to the first view. */
  reset() {
    const right = this.camera.up.clone().cross(this.direction).normalize();
    const up = this.direction.clone().cross(right);
    const half = this.bounds.getSize(new THREE.Vector3()).divideScalar(2);
    /** @type {(axis: THREE.Vector3) => number} */
    const extent = (axis) => Math.abs(axis.x) * half.x + Math.abs(axis.y) * half.y + Math.abs(axis.z) * half.z;
    const slope = Math.tan((FIELD_OF_VIEW * Math.PI) / 360);
    let distance = Math.max(extent(up), extent(right) / this.camera.aspect) / slope + extent(this.direction) / 4;
    for (const offset of this.points.map((point) => point.clone().sub(this.centre))) {
      const aside = Math.max(Math.abs(offset.dot(up)), Math.abs(offset.dot(right)) / this.camera.aspect);
      distance = Math.max(distance, offset.dot(this.direction) + aside / (WELL_INSIDE * slope));
    }
    this.camera.position.copy(this.centre).addScaledVector(this.direction, distance);
    this.controls.target.copy(this.centre);
    this.controls.update();
  }

  /** Draws at the next frame, so that a page at rest costs nothing. */
  redraw() {
    if (this.pending) return;
    this.pending = true;
    requestAnimationFrame(() => {
      this.pending = false;
      this.prepare();
      this.renderer.render(this.scene, this.camera);
    });
  }

  /**
   * Shows the name of whichever of `objects` the pointer rests on.
   * @param {THREE.Object3D[]} objects
   */
  nameOnHover(objects) {
    const tooltip = byId("tooltip");
    const ray = new THREE.Raycaster();
    let timer = 0;
    const hide = () => {
      clearTimeout(timer);
      tooltip.hidden = true;
    };
    this.canvas.addEventListener("pointerleave", hide);
    this.canvas.addEventListener("pointermove", ({ buttons, offsetX, offsetY }) => {
      hide();
      if (buttons !== 0) return;
      timer = setTimeout(() => {
        const { clientWidth, clientHeight } = this.canvas;
        ray.setFromCamera({ x: (2 * offsetX) / clientWidth - 1, y: 1 - (2 * offsetY) / clientHeight }, this.camera);
        const shown = objects.filter((object) => object.visible && object.parent?.visible);
        const hits = ray.intersectObjects(shown.filter((object) => object instanceof THREE.Mesh));
        const hit = hits.find(({ object }) => object.castShadow) ?? hits.at(0); // What is faded is seen through.
        if (!hit) return;
        tooltip.textContent = hit.object.name;
        Object.assign(tooltip.style, { left: `${offsetX}px`, top: `${offsetY}px` });
        tooltip.hidden = false;
      }, 120);
    });
  }
}
