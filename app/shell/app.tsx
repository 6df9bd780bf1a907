import { Confirmations } from '../ui/confirm.tsx'
import { Toasts } from '../ui/toast.tsx'
import { Navigation } from './navigation.tsx'

export function App() {
  return (
    <>
      <main>
        <Toasts />
        <Confirmations />
      </main>
      <Navigation questions={0} unread={0} unsent={0} refused={0} />
    </>
  )
}
