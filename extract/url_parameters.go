package extract

import (
	"slices"
	"strings"
)

// dropParameters removes what identifies a visitor or a campaign, and not a page.
func dropParameters(url string) string {
	page, query, hasQuery := strings.Cut(url, "?")
	if strings.Contains(page, ";") {
		if page = dropPathSessions(page); !hasQuery {
			return page
		}
		url = page + "?" + query
	}
	for parameter := range strings.FieldsFuncSeq(query, func(r rune) bool { return r == '&' || r == ';' }) {
		if isNoise(parameter) {
			if query = dropFromQuery(query); query == "" {
				return page
			}
			return page + "?" + query
		}
	}
	return url
}

// dropFromQuery reads semicolons as separators too, as some forums do.
func dropFromQuery(query string) string {
	var kept []string
	for group := range strings.SplitSeq(query, "&") {
		if rest := slices.DeleteFunc(strings.Split(group, ";"), isNoise); len(rest) > 0 {
			kept = append(kept, strings.Join(rest, ";"))
		}
	}
	return strings.Join(kept, "&")
}

// dropPathSessions removes the ";jsessionid=..." that servlets put in a path.
func dropPathSessions(page string) string {
	_, path := splitURL(page)
	segments := strings.Split(path, "/")
	for i, segment := range segments {
		parts := strings.Split(segment, ";")
		kept := slices.DeleteFunc(parts[1:], isNoise)
		if name, _ := unescapeAt(parts[0]+" ", 0); name != '.' { // "..;x" must not turn into "..".
			segments[i] = strings.Join(parts[:1+len(kept)], ";")
		}
	}
	return page[:len(page)-len(path)] + strings.Join(segments, "/")
}

// isNoise goes by the name where only trackers and session managers use it. Where honest sites use the name too, as
// in sid=7 for a story or session_id=12 for a talk, the value must also look random.
func isNoise(parameter string) bool {
	name, value, _ := strings.Cut(parameter, "=")
	if len(name) < 3 {
		return false
	}
	switch name = strings.ToLower(name); name {
	case "gclid", "gclsrc", "dclid", "gbraid", "wbraid", "gad_source", "gad_campaignid", "srsltid", "_ga", "_gl",
		"fbclid", "igshid", "msclkid", "yclid", "twclid", "ttclid", "li_fat_id", "mc_cid", "mc_eid", "mkt_tok",
		"_hsenc", "_hsmi", "__hstc", "__hssc", "__hsfp", "hsctatracking", "pk_campaign", "pk_kwd", "_openstat",
		"phpsessid", "jsessionid", "cfid", "cftoken", "oscsid", "zenid", "cgisessid":
		return true
	case "sessionid", "session_id", "session-id", "sessid", "sess_id":
		return len(value) >= 16 && looksRandom(value)
	case "sid", "session", "sess":
		return len(value) >= 26 && !strings.ContainsAny(value, "-_") && looksRandom(value)
	}
	return strings.HasPrefix(name, "utm_") || strings.HasPrefix(name, "mtm_") || strings.HasPrefix(name, "aspsessionid")
}

// looksRandom tells a token from a name such as "opening-keynote-2024".
func looksRandom(value string) bool {
	digits, hex, dashes := 0, 0, 0
	for i := range len(value) {
		switch c := value[i]; {
		case isDigit(c):
			digits++
		case isHex(c):
			hex++
		case c == '-' || c == '_':
			dashes++
		case !isLetter(c):
			return false
		}
	}
	return digits+hex+dashes == len(value) || digits > 0 && dashes == 0
}
