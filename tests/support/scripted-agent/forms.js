const titled = (...values) =>
  values.map((value) => ({ const: value, title: value[0].toUpperCase() + value.slice(1) }))
const colour = { type: 'string', title: 'Colour', oneOf: titled('red', 'green', 'blue') }
const name = { type: 'string', title: 'Name', minLength: 1 }

export const forms = {
  choice: { message: 'Which colour?', required: ['colour'], properties: { colour } },
  text: { message: 'What is it called?', required: ['name'], properties: { name } },
  all: {
    message: 'Describe the release',
    required: ['name', 'colour'],
    properties: {
      name,
      colour,
      size: { type: 'string', title: 'Size', enum: ['small', 'large'], default: 'small' },
      email: { type: 'string', title: 'Email', format: 'email', description: 'Who hears of it' },
      link: { type: 'string', title: 'Link', format: 'uri' },
      day: { type: 'string', title: 'Day', format: 'date' },
      time: { type: 'string', title: 'Time', format: 'date-time' },
      count: { type: 'integer', title: 'Count', minimum: 1, maximum: 10 },
      ratio: { type: 'number', title: 'Ratio', minimum: 0, maximum: 1 },
      urgent: { type: 'boolean', title: 'Urgent', default: false },
      targets: {
        type: 'array',
        title: 'Targets',
        maxItems: 2,
        items: { anyOf: titled('web', 'ios', 'android') },
      },
    },
  },
}
