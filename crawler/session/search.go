package session

import (
	"context"
	"errors"

	"github.com/forage/forage/crawler/scope"
	"github.com/forage/forage/crawler/search"
)

// checkSearch tries the search server's address, with no request, and makes sure that a crawl with no seeds can begin.
func (p *plan) checkSearch(context.Context) error {
	o := &p.Options
	if o.Search == "" {
		return nil
	}
	server, err := search.New(o.Search, o.Fetch)
	if err != nil {
		return &SettingError{"search", err}
	}
	server.Close()
	switch mode := o.Scope.Mode; {
	case len(o.Seeds) > 0 || p.Resumed:
	case o.Goal.Topic == "":
		return &SettingError{"search", errors.New("there is nothing to search for; give a topic, or seeds")}
	case mode != "" && mode != scope.Web && len(o.Scope.AlsoHosts) == 0:
		return &SettingError{"scope " + mode, errors.New("with no seeds it admits nothing; name the hosts to keep to, or leave it out")}
	}
	return nil
}
