import { Lexer, type MarkedToken } from 'marked'
import remend from 'remend'

/** No more than this is ever lexed at once, so each append costs the same however long the text is. */
const WINDOW = 8192

function lex(source: string): MarkedToken[] {
  try {
    const tokens = Lexer.lex(source, { gfm: true, breaks: true }) as MarkedToken[]
    return tokens.filter((token) => token.type !== 'space')
  } catch {
    // Thousands of nested quotes overflow the lexer's stack.
    return [{ type: 'html', raw: source, text: source, block: true, pre: false }]
  }
}

/** The first use compiles some forty regular expressions, which would hold up the first chat. */
export function warmUpLexer(): void {
  lex('One `two` **three**:\n\n- four\n- five')
}

/** The first window of a long text, ended at a line or else at a word. */
function firstWindow(text: string): string {
  const window = text.slice(0, WINDOW)
  const end = ['\n', ' '].map((mark) => window.lastIndexOf(mark)).find((at) => at > WINDOW / 2)
  return end === undefined ? window.replace(/[\ud800-\udbff]$/, '') : window.slice(0, end + 1)
}

/**
 * Turns growing markdown into groups of blocks. Every group but the last is finished and keeps its
 * identity, as does each unchanged block of the last, so what is drawn for them is never drawn again.
 */
export class Blocks {
  #seen = ''
  #rest = ''
  #finished: MarkedToken[][] = []
  #tail: MarkedToken[] = []
  /** The code so far of a fence that is longer than a window. `#rest` then starts with its opening line. */
  #code = ''

  read(text: string, streaming: boolean): MarkedToken[][] {
    if (text.slice(0, this.#seen.length) !== this.#seen) this.#reset()
    this.#rest += text.slice(this.#seen.length).replaceAll('\r', '')
    this.#seen = text
    while (this.#rest.length > WINDOW) this.#finishWindow()
    const mend = { linkMode: 'text-only', katex: false, htmlTags: false, images: false } as const
    this.#tail = this.#adopt(lex(streaming ? remend(this.#rest, mend) : this.#rest))
    return [...this.#finished, this.#tail]
  }

  #reset(): void {
    this.#seen = this.#rest = this.#code = ''
    this.#finished = []
    this.#tail = []
  }

  #adopt(tokens: MarkedToken[]): MarkedToken[] {
    return tokens.map((token, index) => {
      if (index === 0 && token.type === 'code') return { ...token, text: this.#code + token.text }
      const drawn = this.#tail[index]
      return drawn?.raw === token.raw && token.type !== 'code' ? drawn : token
    })
  }

  #finish(tokens: MarkedToken[], rest: string): void {
    this.#finished.push(this.#adopt(tokens))
    this.#tail = []
    this.#code = ''
    this.#rest = rest
  }

  #finishWindow(): void {
    const window = firstWindow(this.#rest)
    const tokens = lex(window)
    const after = this.#rest.slice(window.length)
    const last = tokens.at(-1)
    // The last block may go on past the window, so it is lexed again with what follows.
    const start = last ? window.lastIndexOf(last.raw.trimEnd()) : -1
    if (tokens.length > 1 && start > 0) return this.#finish(tokens.slice(0, -1), this.#rest.slice(start))
    if (last?.type === 'code' && this.#continueFence(window, after)) return
    if (last?.type === 'table') {
      const header = `${last.raw.split('\n', 2).join('\n')}\n`
      if (header.length < WINDOW / 4 && !window.endsWith('\n\n')) return this.#finish(tokens, header + after)
    }
    if (last?.type === 'list' && last.items.length > 1) {
      const item = window.lastIndexOf(last.items.at(-1)?.raw.trimEnd() ?? '')
      if (item > 0) return this.#finish(lex(window.slice(0, item)), this.#rest.slice(item))
    }
    this.#finish(tokens, after)
  }

  #continueFence(window: string, after: string): boolean {
    const [opening, fence] = /^\n* {0,3}(`{3,200}|~{3,200}).{0,200}\n/.exec(window) ?? []
    if (!opening || !fence) return false
    const code = window.slice(opening.length)
    if (new RegExp(`^ {0,3}${fence}+ *$`, 'm').test(code)) return false
    this.#code += code
    this.#rest = opening + after
    return true
  }
}
