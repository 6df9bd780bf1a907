/** Each scope includes those before it. */
export const scopes = ['read', 'execute', 'answer', 'admin'] as const

export type Scope = (typeof scopes)[number]

/** `name` is the one that the person gave the device or token; other devices see it, never the id. */
export type Caller = { id: string; name: string } & (
  | { scope: Scope }
  /** An agent that Wilco started. It stands outside the ladder and speaks only as its chat. */
  | { scope: 'run'; chat: string }
)

export function hasScope(caller: Caller, needed: Scope): boolean {
  return caller.scope !== 'run' && scopes.indexOf(caller.scope) >= scopes.indexOf(needed)
}
