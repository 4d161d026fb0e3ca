/** An error answer of the Bot API. */
export class Refusal extends Error {
  status: number;
  retryAfter?: number;
  movedTo?: number;

  constructor(status: number, description: string, retryAfter?: number) {
    super(description);
    this.status = status;
    this.retryAfter = retryAfter;
  }

  toJSON() {
    const parameters = (this.retryAfter ?? this.movedTo) && {
      retry_after: this.retryAfter,
      migrate_to_chat_id: this.movedTo,
    };
    return { ok: false, error_code: this.status, description: this.message, parameters };
  }
}

export const badRequest = (reason: string) => new Refusal(400, `Bad Request: ${reason}`);

export const tooManyRequests = (seconds: number) =>
  new Refusal(429, `Too Many Requests: retry after ${seconds}`, seconds);
