/** What an error is about. Later versions may add kinds. */
export type ErrorKind =
  | "UnknownName"
  | "Unsupported"
  | "BadNumber"
  | "BadOperands"
  | "BadProgram"
  | "BadSettings"
  | "BadFile"
  | "Fault"
  | "NotLoaded";

/** Why a request was refused. The message names the cause. */
export class GpufloatError extends Error {
  override readonly name = "GpufloatError";

  constructor(
    readonly kind: ErrorKind,
    message: string,
  ) {
    super(message);
  }
}
