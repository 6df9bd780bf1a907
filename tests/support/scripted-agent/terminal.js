// The scripted agent's terminal program: `terminal.js FOLDER CONVERSATION`. Each line typed is a turn.
import { createInterface } from 'node:readline'
import { log, remember } from './disk.js'

const conversation = process.argv[3]
log('terminal', { conversation, cwd: process.cwd() })
for await (const line of createInterface({ input: process.stdin })) {
  remember(conversation, 'user', line)
  remember(conversation, 'agent', `Typed: ${line}`)
  console.log(`Typed: ${line}`)
}
