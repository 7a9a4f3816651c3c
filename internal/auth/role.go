package auth

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// The values of the role claim, strongest first.
const (
	RoleService   = "service"
	RoleAdmin     = "admin"
	RoleModerator = "moderator"
	RoleMetrics   = "metrics"
)

func roleNames() []string { return []string{RoleService, RoleAdmin, RoleModerator, RoleMetrics} }

// grantRole gives the caller the strongest role that is held. Other names belong to other applications.
func grantRole(caller *model.Caller, held []string) {
	caller.Service = slices.Contains(held, RoleService)
	caller.Admin = caller.Service || slices.Contains(held, RoleAdmin)
	caller.Moderator = caller.Admin || slices.Contains(held, RoleModerator)
	caller.Metrics = !caller.Moderator && slices.Contains(held, RoleMetrics)
}
