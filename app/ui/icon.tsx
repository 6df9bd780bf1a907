import type { IconNode } from 'lucide'
import { createMemo } from 'solid-js'

export type { IconNode }

function draw([tag, attributes]: IconNode[number]): SVGElement {
  const shape = document.createElementNS('http://www.w3.org/2000/svg', tag)
  for (const [name, value] of Object.entries(attributes)) shape.setAttribute(name, String(value))
  return shape
}

/** Decoration only: the control around it carries the name. */
export function Icon(props: { icon: IconNode; size?: number; class?: string }) {
  const shapes = createMemo(() => props.icon.map(draw))
  return (
    <svg
      class={['icon', props.class]}
      width={props.size ?? 20}
      height={props.size ?? 20}
      viewBox="0 0 24 24"
      fill="none"
      stroke="currentColor"
      stroke-width="2"
      stroke-linecap="round"
      stroke-linejoin="round"
      aria-hidden="true"
    >
      {shapes()}
    </svg>
  )
}

export function Spinner() {
  return <span class="spinner" aria-hidden="true" />
}
