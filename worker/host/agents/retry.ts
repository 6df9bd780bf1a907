/** How long to wait after a number of failures in a row. */
export const backOff = (failures: number) => Math.min(50 * 2 ** failures, 5000)
