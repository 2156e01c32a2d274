/**
 * One field of what `act` throws.
 * @param {() => unknown} act
 */
export function thrown(act, field = "code") {
  try {
    act();
  } catch (error) {
    return Reflect.get(Object(error), field);
  }
  return "nothing was thrown";
}
