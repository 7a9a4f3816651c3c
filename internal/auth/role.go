package auth

import (
	"slices"

	"github.com/tierfeed/tierfeed/internal/model"
)

// The values of the role claim.
const (
	RoleService   = "service"
	RoleAdmin     = "admin"
	RoleModerator = "moderator"
	RoleMetrics   = "metrics"
)

type role struct {
	name  string
	grant func(*model.Caller)
}

// roles come strongest first.
var roles = []role{
	{RoleService, func(c *model.Caller) { c.Moderator, c.Admin, c.Service = true, true, true }},
	{RoleAdmin, func(c *model.Caller) { c.Moderator, c.Admin = true, true }},
	{RoleModerator, func(c *model.Caller) { c.Moderator = true }},
	{RoleMetrics, func(c *model.Caller) { c.Metrics = true }},
}

func roleNames() (names []string) {
	for _, r := range roles {
		names = append(names, r.name)
	}
	return names
}

// grantRole gives the caller the strongest role that is held. Other names belong to other applications.
func grantRole(caller *model.Caller, held []string) {
	for _, r := range roles {
		if slices.Contains(held, r.name) {
			r.grant(caller)
			return
		}
	}
}
