/** Adds or replaces members, accessors included, leaving them as changeable as a browser's own. */
export function define<T extends object>(target: T, members: object & ThisType<T>): void {
  for (const key of Reflect.ownKeys(members)) {
    Object.defineProperty(target, key, { ...Object.getOwnPropertyDescriptor(members, key), enumerable: false });
  }
}

/** Runs `after` whenever a method has run. */
export function follow<T extends object>(
  target: T,
  method: PropertyKey,
  after: (self: T, ...args: never[]) => void,
): void {
  const original = Reflect.get(target, method) as (...args: unknown[]) => unknown;
  define(target, {
    [method](...args: never[]) {
      const result = original.apply(this, args);
      after(this, ...args);
      return result;
    },
  });
}

/** Replaces a property's getter and keeps its setter. */
export function defineGetter<T extends object>(
  target: T,
  key: string,
  get: (self: T, original: () => unknown) => unknown,
): void {
  const descriptor = Object.getOwnPropertyDescriptor(target, key);
  Object.defineProperty(target, key, {
    configurable: true,
    ...descriptor,
    get(this: T) {
      return get(this, () => descriptor?.get?.call(this));
    },
  });
}
