import type { Answer, Field, Option, Question } from '../client/index.ts'

export interface Typed {
  /** An option's name, or the value of a form's first field. */
  text?: string
  note?: string
  /** Each is `name=value`. */
  fields: string[]
}

const shortNames: Record<Option['kind'], string> = {
  allow_once: 'allow',
  allow_always: 'always',
  reject_once: 'deny',
  reject_always: 'never',
}

/** Turns what was typed on a command line into an answer to this question. */
export function toAnswer(question: Question, { text, note, fields }: Typed): Answer {
  if (question.kind === 'permission') {
    if (fields.length) throw new Error('That question is a permission, and has no fields.')
    return { option: pickOption(question.options, text ?? ''), note }
  }
  if (note !== undefined) throw new Error('Only the denial of a permission takes a note.')
  const pairs = fields.map((pair) => splitField(question.fields, pair))
  const [first] = question.fields
  if (first && text !== undefined) pairs.unshift([first, text])
  const values = new Map<string, string | number | boolean | string[]>()
  for (const [field, value] of pairs) {
    const earlier = values.get(field.id)
    const parsed = parseValue(field, value)
    values.set(field.id, Array.isArray(earlier) && Array.isArray(parsed) ? [...earlier, ...parsed] : parsed)
  }
  return { fields: Object.fromEntries(values) }
}

function pickOption(options: Option[], name: string): string {
  // Kinds come first: an agent must not be able to call its allow option "deny".
  const ofKind = options.filter(({ kind }) => name === kind || name === shortNames[kind])
  const isKind = Object.entries(shortNames).flat().includes(name)
  const picked = isKind
    ? (ofKind.find(({ id }) => id === name) ?? ofKind[0])
    : options.find(({ id }) => id === name)
  if (picked) return picked.id
  const offered = options.map(({ id, kind }) => `${shortNames[kind]} (${id})`)
  throw new Error(`Answer with one of: ${offered.join(', ')}.`)
}

function splitField(fields: Field[], pair: string): [Field, string] {
  const field = fields.find(({ id }) => pair.startsWith(`${id}=`))
  if (field) return [field, pair.slice(field.id.length + 1)]
  throw new Error(`--field takes NAME=VALUE, where NAME is one of: ${fields.map(({ id }) => id).join(', ')}.`)
}

function parseValue(field: Field, value: string): string | number | boolean | string[] {
  if (field.type === 'text') return value
  if (field.type === 'boolean') {
    if (/^(true|yes|false|no)$/i.test(value)) return /^(true|yes)$/i.test(value)
    throw new Error(`"${field.label}" takes yes or no.`)
  }
  if (field.type === 'choice' || field.type === 'choices') {
    const { options } = field
    const choice = options.find(({ label }) => label === value) ?? options.find(({ id }) => id === value)
    if (choice) return field.type === 'choice' ? choice.id : [choice.id]
    throw new Error(`"${field.label}" takes one of: ${options.map(({ label }) => label).join(', ')}.`)
  }
  if (value.trim() && Number.isFinite(Number(value))) return Number(value)
  throw new Error(`"${field.label}" takes a number.`)
}
