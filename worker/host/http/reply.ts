import { STATUS_CODES } from 'node:http'
import { statusOf, type Problem, type Refusal } from '../../../db/problem.ts'

const common = { 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' }

export function isRefusal(value: object): value is Refusal {
  return 'problem' in value && 'ok' in value && value.ok === false
}

export function json(value: object): Response {
  return new Response(JSON.stringify(value), { headers: { 'content-type': 'application/json', ...common } })
}

export function describeProblem(problem: Problem) {
  const status = statusOf[problem.code]
  const headers: Record<string, string> = { 'content-type': 'application/problem+json', ...common }
  if (problem.code === 'unauthorized') headers['www-authenticate'] = 'Bearer'
  if (problem.code === 'rate_limited') headers['retry-after'] = '60'
  return { status, headers, body: JSON.stringify({ title: STATUS_CODES[status], status, ...problem }) }
}

export function problem(refusal: Refusal): Response {
  const { body, ...init } = describeProblem(refusal.problem)
  return new Response(body, init)
}
