import { spawn } from 'node:child_process'
import { once } from 'node:events'
import WebSocket from 'ws'

/** Starts a browser in a process group of its own, and waits for it to print its remote-control address. */
export async function startBrowser(program: string, args: string[], env = process.env) {
  const child = spawn(program, args, { env, detached: true, stdio: ['ignore', 'ignore', 'pipe'] })
  const exited = once(child, 'exit')
  let output = ''
  const address = await new Promise<string>((resolve, reject) => {
    child.stderr.on('data', (data) => {
      output = (output + data).slice(-4000)
      const found = /listening on (ws:\S+)\s/.exec(output)
      if (found) resolve(found[1])
    })
    exited.then(() => reject(new Error(`${program} exited before it listened:\n${output}`)), reject)
  })
  async function kill() {
    if (child.exitCode === null && child.signalCode === null) process.kill(-Number(child.pid), 'SIGKILL')
    await exited
  }
  return { address, kill }
}

/** Numbered requests and named events over a socket: the framing of both CDP and WebDriver BiDi. */
export async function connect(address: string) {
  const socket = new WebSocket(address, { perMessageDeflate: false })
  await once(socket, 'open')
  const waiting = new Map()
  const events = []
  let lastId = 0
  socket.on('message', (data: Buffer) => {
    const message = JSON.parse(data.toString())
    const request = waiting.get(message.id)
    waiting.delete(message.id)
    if (!request) events.push(message)
    else if (!message.error) request.resolve(message.result)
    else request.reject(new Error(`${request.method}: ${message.error.message ?? message.message}`))
  })
  // A killed browser resets the connection.
  socket.on('error', () => {})
  socket.on('close', () => {
    for (const request of waiting.values())
      request.reject(new Error(`${request.method}: the browser is gone`))
  })
  function send(method: string, params = {}, sessionId?: string) {
    return new Promise((resolve, reject) => {
      waiting.set(++lastId, { method, resolve, reject })
      socket.send(JSON.stringify({ id: lastId, method, params, sessionId }))
    })
  }
  return { send, events }
}
