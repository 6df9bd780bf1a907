import { expose } from 'comlink'
import { beginLife } from '../peers/life.ts'
import { loading } from './file.ts'
import { Store } from './store.ts'

const store = new Store()
const life = beginLife()

/** What the lending tab asks. The file is first opened by a call on a port, which it gives out only under the lock. */
const control = {
  ready: () => loading.then(() => life),
  serve: (port: MessagePort) => expose(store, port),
  release: () => store.release(),
}

export type StorageControl = typeof control

expose(control)
