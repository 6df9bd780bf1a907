function element<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  properties: Partial<HTMLElementTagNameMap[Tag]>,
  ...children: (Node | string)[]
) {
  const made = Object.assign(document.createElement(tag), properties)
  made.append(...children)
  return made
}

const reload = () => location.reload()

/** Stands in for the screens when they did not arrive, and so uses none of their code. */
export function showUnloaded(error: unknown): void {
  reportError(error)
  const notice = element(
    'div',
    { className: 'empty', role: 'alert' },
    element('h2', {}, 'Wilco did not finish loading'),
    element(
      'p',
      { className: 'muted' },
      'Check your connection, then reload. Once loaded, it also opens offline.',
    ),
    element(
      'div',
      { className: 'actions' },
      element('button', { className: 'button tonal', onclick: reload }, 'Reload'),
    ),
  )
  document.getElementById('app')?.replaceChildren(element('main', {}, notice))
  // A browser remembers a failed import until the page is loaded again.
  addEventListener('online', reload)
}
