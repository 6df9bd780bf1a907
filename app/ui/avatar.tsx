import { createMemo } from 'solid-js'

const tints = 6

/** A chat's initial, on a tint that its id keeps for life. */
export function Avatar(props: { id: string; title: string; small?: boolean }) {
  const tint = createMemo(() => props.id.split('').reduce((sum, char) => sum + char.charCodeAt(0), 0) % tints)
  return (
    <span
      class={['avatar', { tiny: props.small === true }]}
      data-tint={tint()}
      data-initial={/[\p{L}\p{N}]/u.exec(props.title)?.[0].toUpperCase() ?? '#'}
      aria-hidden="true"
    />
  )
}
