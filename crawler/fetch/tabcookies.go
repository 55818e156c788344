package fetch

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	cdpnetwork "github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"

	"github.com/forage/forage/extract"
)

// lendCookies gives a tab those of its own site's cookies that scripts may read. The rest stay in the jar, and are
// added to its requests there.
func (t *tab) lendCookies(ctx context.Context) {
	if t.client.withholdsCookies(t.page) {
		return
	}
	for _, c := range t.client.jar.readable(t.page) {
		param := &cdpnetwork.CookieParam{Name: c.Name, Value: c.Value, URL: c.origin().String(), Path: c.Path, Secure: c.Secure}
		if c.Subdomains {
			param.Domain = "." + c.Domain
		}
		if !c.Expires.IsZero() {
			param.Expires = cdp.TimeSinceEpoch(c.Expires.Unix())
		}
		// One at a time, since a cookie that the browser turns down would take the others with it.
		_, _ = chromedp.CallBrowser(ctx, storage.SetCookies, storage.SetCookiesParams{
			Cookies: []*cdpnetwork.CookieParam{param}, BrowserContextID: chromedp.FromContext(ctx).BrowserContextID,
		})
		t.lent = append(t.lent, c)
	}
}

// keepCookies puts in the jar the cookies that the tab's scripts have set for their own site. It reports whether there
// were any, and whether one of them is new rather than changed.
func (t *tab) keepCookies(ctx context.Context) (changed, fresh bool) {
	all, err := chromedp.CallBrowser(ctx, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: chromedp.FromContext(ctx).BrowserContextID})
	if err != nil || t.client.withholdsCookies(t.page) {
		return false, false
	}
	for _, b := range all.Cookies {
		domain, subdomains := strings.CutPrefix(b.Domain, ".")
		c := Cookie{Domain: strings.Trim(domain, "[]"), Subdomains: subdomains, Path: b.Path, Secure: b.Secure, Name: b.Name, Value: b.Value}
		if !b.Session {
			c.Expires = time.Unix(int64(b.Expires), 0)
		}
		i := slices.IndexFunc(t.lent, func(lent Cookie) bool { return lent.id() == c.id() })
		if b.HTTPOnly || c.Name == "" || extract.Site(c.Domain) != extract.Site(t.page.Hostname()) || i >= 0 && t.lent[i].Value == c.Value {
			continue
		}
		if t.client.jar.set(c) {
			changed = true
			fresh = fresh || i < 0
		}
	}
	return changed, fresh
}
