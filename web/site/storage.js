/** A value that outlasts the page. Its methods throw if the browser's storage is full or forbidden. */
export class Slot {
  /** @param {string} name */
  constructor(name) {
    this.key = `ecs/${name}`;
  }

  read() {
    return localStorage.getItem(this.key);
  }

  /** @param {string | null} text */
  write(text) {
    if (text === null) localStorage.removeItem(this.key);
    else localStorage.setItem(this.key, text);
  }

  readBytes() {
    const text = this.read();
    return text === null ? null : Uint8Array.from(text, (letter) => letter.charCodeAt(0));
  }

  /** @param {Uint8Array} bytes */
  writeBytes(bytes) {
    this.write(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
  }
}
