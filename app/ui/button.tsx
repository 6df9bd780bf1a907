import type { JSX } from '@solidjs/web'
import { omit, Show } from 'solid-js'
import { Icon, type IconNode } from './icon.tsx'

type Props = JSX.ButtonHTMLAttributes<HTMLButtonElement> & {
  variant?: 'primary' | 'tonal' | 'plain' | 'danger'
}

export function Button(props: Props & { icon?: IconNode }) {
  const rest = omit(props, 'variant', 'icon', 'class', 'children')
  return (
    <button type="button" {...rest} class={['button', props.variant, props.class]}>
      <Show when={props.icon}>{(icon) => <Icon icon={icon()} size={18} />}</Show>
      {props.children}
    </button>
  )
}

export function IconButton(props: Props & { icon: IconNode; label: string }) {
  const rest = omit(props, 'variant', 'icon', 'label', 'class')
  return (
    <button
      type="button"
      {...rest}
      class={['icon-button', props.variant, props.class]}
      aria-label={props.label}
      title={props.label}
    >
      <Icon icon={props.icon} size={22} />
    </button>
  )
}
