import type { MarkedToken, Token, Tokens } from 'marked'
import { createMemo, For, Show } from 'solid-js'
import type { JSX } from '@solidjs/web'
import { Blocks } from './blocks.ts'
import { Code } from './code.tsx'
import './text.css'

const MAX_DEPTH = 24
const entities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\u00a0' }

function decode(text: string): string {
  return text.replace(/&(amp|lt|gt|quot|apos|nbsp);/g, (whole, name: string) => entities[name] ?? whole)
}

function link(href: string, label: JSX.Element): JSX.Element {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return label
  return (
    <a href={decode(href)} target="_blank" rel="noopener noreferrer">
      {label}
    </a>
  )
}

function table(token: Tokens.Table, depth: number): JSX.Element {
  return (
    <div class="md-table" tabindex="0" role="group" aria-label="Table">
      <table>
        <thead>
          <tr>
            {token.header.map((cell) => (
              <th class={cell.align ?? undefined}>{drawAll(cell.tokens, depth)}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {token.rows.map((row) => (
            <tr>
              {row.map((cell) => (
                <td class={cell.align ?? undefined}>{drawAll(cell.tokens, depth)}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  )
}

function drawAll(tokens: Token[], depth: number): JSX.Element {
  return tokens.map((token) => draw(token as MarkedToken, depth + 1))
}

/** Tokens become elements and text nodes, never markup, so nothing that an agent writes can run. */
function draw(token: MarkedToken, depth: number): JSX.Element {
  if (depth > MAX_DEPTH) return token.raw
  switch (token.type) {
    case 'text':
      return token.tokens ? drawAll(token.tokens, depth) : decode(token.text)
    case 'escape':
      return token.text
    case 'html':
      return token.block ? <p class="md-raw">{token.raw.trimEnd()}</p> : token.raw
    case 'paragraph':
      return <p>{drawAll(token.tokens, depth)}</p>
    case 'heading':
      // One level for all: a reply's own outline would break that of the page.
      return <h2 data-depth={token.depth}>{drawAll(token.tokens, depth)}</h2>
    case 'blockquote':
      return <blockquote>{drawAll(token.tokens, depth)}</blockquote>
    case 'list':
      if (!token.ordered) return <ul>{drawAll(token.items, depth)}</ul>
      return <ol start={token.start === '' ? 1 : token.start}>{drawAll(token.items, depth)}</ol>
    case 'list_item':
      return <li class={{ 'md-task': token.task }}>{drawAll(token.tokens, depth)}</li>
    case 'checkbox':
      return <input type="checkbox" disabled checked={token.checked} aria-label="Done" />
    case 'table':
      return table(token, depth)
    case 'code':
      return <Code text={token.text} language={token.lang} />
    case 'codespan':
      return <code>{token.text}</code>
    case 'strong':
      return <strong>{drawAll(token.tokens, depth)}</strong>
    case 'em':
      return <em>{drawAll(token.tokens, depth)}</em>
    case 'del':
      return <del>{drawAll(token.tokens, depth)}</del>
    case 'link':
      return link(token.href, token.tokens.length > 0 ? drawAll(token.tokens, depth) : token.href)
    case 'image':
      // Loading it would tell its server that the reply was read, and whatever the address encodes.
      return link(token.href, `Image: ${token.text || token.href}`)
    case 'br':
      return <br />
    case 'hr':
      return <hr />
    case 'def':
    case 'space':
      return null
  }
}

/** A growing fence keeps its element, so its finished lines and its sideways scroll stay as they are. */
function Block(props: { token: MarkedToken }) {
  return (
    <Show when={props.token.type === 'code' && props.token} fallback={draw(props.token, 0)}>
      {(code) => <Code text={code().text} language={code().lang} />}
    </Show>
  )
}

export function Markdown(props: { text: string; streaming?: boolean }) {
  const blocks = new Blocks()
  const groups = createMemo(() => blocks.read(props.text, props.streaming ?? false))
  return (
    <div class="md">
      <For each={groups()} keyed={false}>
        {(group) => (
          <div class="md-group">
            <For each={group()} keyed={false}>
              {(token) => <Block token={token()} />}
            </For>
          </div>
        )}
      </For>
    </div>
  )
}
