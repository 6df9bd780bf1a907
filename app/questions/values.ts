import type { Field } from '../../db/rows.ts'
import type { Value } from './words.ts'

// A form's draft holds what its controls show, such as half a number. The answer holds typed values.

function localTime(instant: string): string {
  const date = new Date(instant)
  if (Number.isNaN(date.getTime())) return ''
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16)
}

export function initialValue(field: Field): Value {
  if (field.type === 'boolean') return field.default ?? false
  if (field.type === 'choices') return field.default ?? []
  if (field.type === 'text' && field.format === 'date-time') return localTime(field.default ?? '')
  return String(field.default ?? '')
}

/** Undefined for a field left blank. What cannot be converted stays text, for the check to name. */
export function answerValue(field: Field, shown: Value): Value | undefined {
  if (Array.isArray(shown)) return shown.length > 0 || field.required ? shown : undefined
  if (typeof shown !== 'string') return shown
  if (shown.trim() === '') return undefined
  if (field.type === 'number' || field.type === 'integer') {
    // Some keypads offer only a decimal comma. "1,000" could mean either, so it is left to be refused.
    const number = Number(/,\d{3}$/.test(shown) ? shown : shown.replace(',', '.'))
    return Number.isFinite(number) ? number : shown
  }
  if (field.type === 'text' && field.format === 'date-time') return new Date(shown).toJSON() ?? shown
  return shown
}
