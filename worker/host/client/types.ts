import type { Result } from '../../../db/commands/schemas.ts'
import type { Card, Chat, Item, Question } from '../../../db/rows.ts'

// What the host's routes answer.

export interface Capabilities {
  version: string
  features: string[]
}

export interface Receipt<R = Result> {
  id: string
  /** The command had been accepted before, and this is the answer that it got then. */
  replayed: boolean
  result: R
}

export type ChatSummary = Pick<Chat, 'id' | 'title' | 'agent' | 'folder' | 'archived' | 'channels'> & {
  working: boolean
}

export type ChatDetail = ChatSummary &
  Pick<Chat, 'epoch' | 'pause' | 'mode' | 'model' | 'worktree'> & {
    turn: string | null
    /** The waiting cards, in order. */
    cards: Card[]
    /** The questions that can be answered. */
    questions: Question[]
  }

/** A conversation that an agent has saved, and the chat that holds it, if one does. */
export interface Conversation {
  id: string
  title: string | null
  updatedAt: string | number | null
  chat: string | null
}

export interface ChatList {
  chats: ChatSummary[]
}

export interface ItemList {
  items: Item[]
}

export interface QuestionList {
  questions: Question[]
}

export interface ConversationList {
  conversations: Conversation[]
}
