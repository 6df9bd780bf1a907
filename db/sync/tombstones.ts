export interface Tombstone {
  chat: string
}
