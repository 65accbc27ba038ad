// <laurel-divider class="NAME">: a bar between two parts of the page. Dragging it, or the arrow
// keys, set `--NAME` for static/styles, and the browser remembers that. A double click forgets it.

/** For each size: whether it is a height, and whether it is that of the part before the bar. */
const SIZES: Record<string, { isHeight: boolean; isBefore: boolean }> = {
  aside: { isHeight: false, isBefore: false },
  below: { isHeight: true, isBefore: false },
  goals: { isHeight: false, isBefore: true },
  place: { isHeight: false, isBefore: true },
  side: { isHeight: false, isBefore: false },
};

/** In per cent of the window's height, or of the width of what holds the parts. */
const [LEAST, MOST, STEP] = [12, 70, 2];

class Divider extends HTMLElement {
  constructor() {
    super();
    this.onpointerdown = ({ pointerId }) => this.setPointerCapture(pointerId);
    this.onpointermove = ({ pointerId, clientX, clientY }) => {
      if (this.hasPointerCapture(pointerId)) this.#resize(this.#shareAt(clientX, clientY));
    };
    this.onkeydown = (event) => {
      const way = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
      if (!way) return;
      event.preventDefault();
      this.#resize(this.#share() + STEP * (this.#size?.isBefore ? way : -way));
    };
    this.ondblclick = () => this.#resize(undefined);
  }

  connectedCallback(): void {
    this.role = "separator";
    this.tabIndex = 0;
    this.ariaOrientation = this.#size?.isHeight ? "horizontal" : "vertical";
    this.ariaValueNow = `${LEAST}`;
    const stored = withStorage((storage) => storage.getItem(this.#key));
    if (stored) show(this.className, stored);
    requestAnimationFrame(() => this.#announce());
  }

  get #size() {
    return SIZES[this.className];
  }

  get #key(): string {
    return `laurel.size.${this.className}`;
  }

  #share(): number {
    const { x, y, width, height } = this.getBoundingClientRect();
    return this.#shareAt(x + width / 2, y + height / 2);
  }

  /** The size that the part would have with the middle of the bar at this point. */
  #shareAt(x: number, y: number): number {
    const [whole, bar] = [
      this.parentElement?.getBoundingClientRect(),
      this.getBoundingClientRect(),
    ];
    if (!whole) return LEAST;
    if (this.#size?.isHeight) return (100 * (whole.bottom - y - bar.height / 2)) / innerHeight;
    const left = this.previousElementSibling?.getBoundingClientRect().left ?? whole.left;
    const room = this.#size?.isBefore ? x - left : whole.right - x;
    return (100 * (room - bar.width / 2)) / whole.width;
  }

  #resize(share: number | undefined): void {
    const unit = this.#size?.isHeight ? "dvh" : "%";
    const value = share === undefined ? null : `${Math.min(MOST, Math.max(LEAST, share))}${unit}`;
    show(this.className, value);
    withStorage((storage) =>
      value ? storage.setItem(this.#key, value) : storage.removeItem(this.#key),
    );
    this.#announce();
  }

  #announce(): void {
    this.ariaValueNow = `${Math.round(this.#share()) || LEAST}`;
  }
}

function show(name: string, value: string | null): void {
  const { style } = document.documentElement;
  if (value) style.setProperty(`--${name}`, value);
  else style.removeProperty(`--${name}`);
}

/** The storage may be full or withheld, and a size is not worth a warning. */
function withStorage<T>(use: (storage: Storage) => T): T | undefined {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

customElements.define("laurel-divider", Divider);

export {};
