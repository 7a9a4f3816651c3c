package model

// Reason is why a request failed, finely enough for a client to word its own message. Names are
// part of the API: openapi.yaml and docs/api.md list each.
type Reason struct {
	Code Code
	Name string
}

var (
	ReasonRequired          = Reason{CodeBadRequest, "required"}
	ReasonInvalid           = Reason{CodeBadRequest, "invalid"}
	ReasonUnknownField      = Reason{CodeBadRequest, "unknown_field"}
	ReasonConflictingFields = Reason{CodeBadRequest, "conflicting_fields"}
	ReasonTooLong           = Reason{CodeBadRequest, "too_long"}
	ReasonTooManyBytes      = Reason{CodeBadRequest, "too_many_bytes"}
	ReasonTooMany           = Reason{CodeBadRequest, "too_many"}
	ReasonTooDeep           = Reason{CodeBadRequest, "too_deep"}
	ReasonBadText           = Reason{CodeBadRequest, "bad_text"}
	ReasonBadJSON           = Reason{CodeBadRequest, "bad_json"}
	ReasonBadRequest        = Reason{CodeBadRequest, "bad_request"}
	ReasonBadCursor         = Reason{CodeBadRequest, "bad_cursor"}
	ReasonCursorExpired     = Reason{CodeBadRequest, "cursor_expired"}
	ReasonBadImage          = Reason{CodeBadRequest, "bad_image"}
	ReasonTooManyPixels     = Reason{CodeBadRequest, "too_many_pixels"}
	ReasonImagesDisabled    = Reason{CodeBadRequest, "images_disabled"}
	ReasonNoUpload          = Reason{CodeBadRequest, "no_upload"}
	ReasonUploadMismatch    = Reason{CodeBadRequest, "upload_mismatch"}
	ReasonOwnID             = Reason{CodeBadRequest, "own_id"}
	ReasonPinnedLimit       = Reason{CodeBadRequest, "pinned_limit"}
	ReasonFollowLimit       = Reason{CodeBadRequest, "follow_limit"}
	ReasonBlockLimit        = Reason{CodeBadRequest, "block_limit"}
	ReasonReportLimit       = Reason{CodeBadRequest, "report_limit"}
	ReasonSpaceLimit        = Reason{CodeBadRequest, "space_limit"}
	ReasonQuota             = Reason{CodeBadRequest, "quota"}

	ReasonNoToken      = Reason{CodeUnauthorized, "no_token"}
	ReasonBadToken     = Reason{CodeUnauthorized, "bad_token"}
	ReasonTokenExpired = Reason{CodeUnauthorized, "token_expired"}
	ReasonUserErased   = Reason{CodeUnauthorized, "user_erased"}

	ReasonNotOwner         = Reason{CodeForbidden, "not_owner"}
	ReasonRoleRequired     = Reason{CodeForbidden, "role_required"}
	ReasonSuspended        = Reason{CodeForbidden, "suspended"}
	ReasonBlocked          = Reason{CodeForbidden, "blocked"}
	ReasonLocked           = Reason{CodeForbidden, "locked"}
	ReasonSpaceWrite       = Reason{CodeForbidden, "space_write"}
	ReasonBadTicket        = Reason{CodeForbidden, "bad_ticket"}
	ReasonTicketExpired    = Reason{CodeForbidden, "ticket_expired"}
	ReasonOriginNotAllowed = Reason{CodeForbidden, "origin_not_allowed"}

	ReasonNoPost    = Reason{CodeNotFound, "no_post"}
	ReasonNoComment = Reason{CodeNotFound, "no_comment"}
	ReasonNoSpace   = Reason{CodeNotFound, "no_space"}
	ReasonNoReport  = Reason{CodeNotFound, "no_report"}
	ReasonNoUser    = Reason{CodeNotFound, "no_user"}
	ReasonNoImage   = Reason{CodeNotFound, "no_image"}
	ReasonNoRoute   = Reason{CodeNotFound, "no_route"}

	ReasonStaleRevision        = Reason{CodeConflict, "stale_revision"}
	ReasonIdempotencyKeyReused = Reason{CodeConflict, "idempotency_key_reused"}
	ReasonAlreadyUploaded      = Reason{CodeConflict, "already_uploaded"}
	ReasonMembersSpace         = Reason{CodeConflict, "members_space"}
	ReasonNotEmpty             = Reason{CodeConflict, "not_empty"}

	ReasonCursorGone = Reason{CodeGone, "cursor_gone"}

	ReasonBodyTooLarge    = Reason{CodeTooLarge, "body_too_large"}
	ReasonHeadersTooLarge = Reason{CodeTooLarge, "headers_too_large"}

	ReasonWriteLimit  = Reason{CodeRateLimited, "write_limit"}
	ReasonStreamLimit = Reason{CodeRateLimited, "stream_limit"}

	ReasonInternal = Reason{CodeInternal, "internal"}

	ReasonOverloaded            = Reason{CodeUnavailable, "overloaded"}
	ReasonShuttingDown          = Reason{CodeUnavailable, "shutting_down"}
	ReasonDatabaseUnavailable   = Reason{CodeUnavailable, "database_unavailable"}
	ReasonImageStoreUnavailable = Reason{CodeUnavailable, "image_store_unavailable"}
	ReasonKeysUnavailable       = Reason{CodeUnavailable, "keys_unavailable"}
)
