import { createContext } from 'solid-js'
import type { Item } from '../../../db/rows.ts'

export const TranscriptContext = createContext<{
  /** The items loaded so far. */
  byId: () => Map<string, Item>
  /** Scrolls to an item, loading older history if need be. */
  reveal: (matches: (item: Item) => boolean) => Promise<void>
  /** Stops following the end. */
  hold: () => void
  /** Which rows the reader opened or closed, since a row out of view has no element to remember it. */
  opened: Map<string, boolean>
}>()
