import type { Accessor } from 'solid-js'
import type { Question } from '../../db/rows.ts'
import { createDraft } from '../journal/index.ts'

/** A denial's note is its `text`, and a form's values are its `fields`. */
export function createAnswerDraft(question: Accessor<Question>) {
  return createDraft(
    () => `answer:${question().id}`,
    () => question().chat,
  )
}
