const TYPES: Record<number, string> = {
  400: "invalid_request_error",
  401: "authentication_error",
  402: "billing_error",
  403: "permission_error",
  404: "not_found_error",
  413: "request_too_large",
  429: "rate_limit_error",
  529: "overloaded_error",
};

/** An error answer of the Messages API. */
export class ApiError extends Error {
  status: number;
  type: string;
  headers: Record<string, string>;

  constructor(status: number, message: string, type = TYPES[status] ?? "api_error", headers = {}) {
    super(message);
    this.status = status;
    this.type = type;
    this.headers = headers;
  }

  toJSON() {
    return { type: "error", error: { type: this.type, message: this.message } };
  }
}
