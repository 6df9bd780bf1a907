import { createSignal, type Accessor } from 'solid-js'

/** A convenience kept in this browser, such as the last agent used. Losing it must cost nothing. */
export function preference(name: string): [Accessor<string | null>, (value: string) => void] {
  // Apps under different paths of one origin belong to different hosts.
  const key = `wilco:${location.pathname}:${name}`
  const [value, setValue] = createSignal(quietly(() => localStorage.getItem(key)))
  return [
    value,
    (next) => {
      setValue(next)
      quietly(() => localStorage.setItem(key, next))
    },
  ]
}

/** Storage throws where it is blocked or full. */
function quietly<T>(use: () => T): T | null {
  try {
    return use()
  } catch {
    return null
  }
}
