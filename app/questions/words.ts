import type { Answer } from '../../db/commands/schemas.ts'
import type { Field, Option, Question } from '../../db/rows.ts'

export type Permission = Extract<Question, { kind: 'permission' }>
export type Form = Extract<Question, { kind: 'form' }>
export type Values = Extract<Answer, { fields: unknown }>['fields']
export type Value = Values[string]

export function isDenial(option: Option): boolean {
  return option.kind.startsWith('reject')
}

/** Named by kind, so that the same word always means the same thing, whatever the agent calls it. */
export function optionName(option: Option, offered: Option[]): string {
  if (option.kind === 'allow_once') return 'Allow once'
  if (option.kind === 'allow_always') return 'Allow always'
  const lasting = option.kind === 'reject_always' && offered.some(({ kind }) => kind === 'reject_once')
  return lasting ? 'Never allow' : 'Deny'
}

function valueInWords(field: Field | undefined, value: Value): string {
  if (typeof value === 'boolean') return value ? 'Yes' : 'No'
  const options = field && 'options' in field ? field.options : []
  return [value]
    .flat()
    .map((one) => options.find(({ id }) => id === one)?.label ?? one)
    .join(', ')
}

export function answerInWords(answer: Answer, question: Question | null | undefined): string {
  if ('option' in answer) {
    const offered = question?.kind === 'permission' ? question.options : []
    const option = offered.find(({ id }) => id === answer.option)
    return [option ? optionName(option, offered) : answer.option, answer.note].filter(Boolean).join(': ')
  }
  const fields = question?.kind === 'form' ? question.fields : []
  return Object.entries(answer.fields)
    .map(([id, value]) => {
      const field = fields.find((one) => one.id === id)
      const words = valueInWords(field, value)
      return fields.length === 1 ? words : `${field?.label ?? id}: ${words}`
    })
    .join('\n')
}

/** What a question command names: the question as the person saw it. */
export function target(question: Question) {
  return { ...(question.chat && { chat: question.chat }), question: question.id, revision: question.revision }
}
