export function count(amount: number, noun: string): string {
  return `${amount.toLocaleString('en')} ${noun}${amount === 1 ? '' : 's'}`
}

export function baseName(path: string): string {
  return path.split(/[/\\]/).findLast(Boolean) ?? path
}
