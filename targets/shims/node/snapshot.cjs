"use strict";
// Undoes what a hook changes in the objects that all cases share. restore() runs while those objects may be
// broken, so it uses no method of theirs.

const vm = require("node:vm");

const { ownKeys, getOwnPropertyDescriptor, defineProperty, deleteProperty, isExtensible } = Reflect;
const { is, hasOwn } = Object;

/** @typedef {{key: PropertyKey, plain: boolean, value: unknown, descriptor: PropertyDescriptor}} Member */
/** @type {{object: any, count: number, keys: object, members: Member[]}[]} */
const watched = [];
const seen = new Set();

/** @param {any} object @param {PropertyKey[]} [keys] the members whose values matter */
function watch(object, keys = ownKeys(object)) {
  if (seen.has(object) || !isExtensible(object)) return [];
  seen.add(object);
  const members = keys.flatMap((key) => {
    const descriptor = getOwnPropertyDescriptor(object, key);
    if (!descriptor || !(descriptor.configurable || descriptor.writable)) return [];
    return [{ key, plain: "value" in descriptor, value: descriptor.value, descriptor }];
  });
  const all = ownKeys(object);
  watched.push({
    object,
    count: all.length,
    keys: Object.fromEntries(all.map((key) => [key, true])),
    members,
  });
  return members;
}

// Watches a namespace or class, with its prototype and the classes in it.
/** @param {any} object @param {PropertyKey[]} [keys] */
function watchFamily(object, keys) {
  for (const { key, value } of watch(object, keys)) {
    if (typeof key === "string" && /^[A-Z][a-zA-Z]/.test(key) && Object(value) === value) watchFamily(value);
  }
  if (typeof object === "function" && object.prototype) watch(object.prototype);
}

function watchGlobals() {
  // Reading any other global could load a large part of Node.
  const language = vm.runInNewContext("Reflect.ownKeys(globalThis)");
  const platform =
    `URL URLSearchParams TextDecoder TextEncoder fetch global process queueMicrotask structuredClone
    setTimeout setInterval setImmediate clearTimeout clearInterval clearImmediate Buffer`.split(/\s+/);
  // Nobody extends these, and they are half of all members.
  for (const rare of ["Intl", "WebAssembly", "Temporal"]) watch(Reflect.get(globalThis, rare) ?? {});
  watchFamily(globalThis, [...language, ...platform]);
  watchFamily(Buffer);
}

// False if a change cannot be undone.
function restore() {
  let clean = true;
  for (let i = 0; i < watched.length; i++) {
    const { object, count, keys, members } = watched[i];
    for (let j = 0; j < members.length; j++) {
      const { key, plain, value, descriptor } = members[j];
      const same = plain
        ? is(object[key], value)
        : getOwnPropertyDescriptor(object, key)?.get === descriptor.get;
      if (!same && !defineProperty(object, key, descriptor)) clean = false;
    }
    const now = ownKeys(object);
    for (let j = 0; now.length !== count && j < now.length; j++) {
      if (!hasOwn(keys, now[j]) && !deleteProperty(object, now[j])) clean = false;
    }
    if (!isExtensible(object)) clean = false;
  }
  return clean;
}

module.exports = { watch, watchFamily, watchGlobals, restore };
