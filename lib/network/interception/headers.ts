import type { Head } from "../http_message.ts";

const HOP_BY_HOP = /^(connection|keep-alive|upgrade|te|trailer|transfer-encoding|proxy-.*)$/i;

/** Pairs up the raw headers of `node:http`, without those that concern only one connection. */
export function endToEndHeaders(raw: string[]): Head["headers"] {
  const headers: Head["headers"] = [];
  for (let at = 0; at < raw.length; at += 2) {
    if (!HOP_BY_HOP.test(raw[at])) headers.push([raw[at], raw[at + 1]]);
  }
  return headers;
}

export function without(headers: Head["headers"], names: RegExp): Head["headers"] {
  return headers.filter(([name]) => !names.test(name));
}
