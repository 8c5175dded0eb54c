const MOST_SCHEMAS = 500;
const MOST_CHARACTERS = 8_000_000;

/** Caches what `make` returns for a schema's text, and evicts the least recently used. */
export function cacheBySchema<T>(make: (text: string) => T): (text: string) => T {
  const recent = new Map<string, T>();
  let characters = 0;
  return (text) => {
    const made = recent.get(text) ?? make(text);
    if (!recent.delete(text)) characters += text.length;
    recent.set(text, made);
    while (recent.size > MOST_SCHEMAS || characters > MOST_CHARACTERS) {
      const [oldest] = recent.keys();
      recent.delete(oldest);
      characters -= oldest.length;
    }
    return made;
  };
}
