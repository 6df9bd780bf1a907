const KiB = 1024
const MiB = 1024 * KiB

export const limits = {
  textBytes: 256 * KiB,
  waitingCards: 1000,
  bodyBytes: 4 * MiB,
  jsonDepth: 32,
  imageBytes: 10 * MiB,
  images: 8,
  agentLineBytes: 32 * MiB,
  toolOutputBytes: 1 * MiB,
  mailTurns: 20,
  /** How long a chat waits for the rest of a device's outbox. */
  outboxHoldMs: 30_000,
  stopGraceMs: 10_000,
} as const

export function utf8Length(text: string): number {
  let bytes = text.length
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at)
    // Each half of a surrogate pair stands for two of its four bytes.
    if (unit >= 0x80) bytes += unit < 0x800 || (unit >= 0xd800 && unit <= 0xdfff) ? 1 : 2
  }
  return bytes
}
