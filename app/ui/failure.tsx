import { Show } from 'solid-js'

/** Why the action beside it did not work, announced as it appears. */
export function Failure(props: { text: string | undefined }) {
  return (
    <Show when={props.text}>
      <p class="error" role="alert">
        {props.text}
      </p>
    </Show>
  )
}
