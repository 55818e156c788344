package frontier

import (
	"encoding/binary"
	"net/netip"
	"strings"
	"time"

	"github.com/cespare/xxhash/v2"

	"github.com/forage/forage/extract"
)

// One machine may answer to many names, so besides its own pace a host keeps those of three servers: its name with or
// without www., its registrable domain, and its address.
const (
	// A domain or an address is asked at most this many times in one delay.
	serverTurns = 4
	// It has at most this many requests under way, however slowly it answers.
	serverRequests = 8
	// A server is remembered, and told to the other workers, for this long after its pause has ended.
	serverMemory = 3 * time.Second
)

// A serverID is a hash, so that workers can tell each other many in little room. Two servers that share one are
// merely asked more slowly.
type serverID uint32

func identify(kind, name string) serverID {
	return serverID(xxhash.Sum64String(kind+name) | 1) // 0 is no server
}

type server struct {
	readyAt time.Time
	active  int
}

// serverIDs are a host's servers. The address is 0 until it is known.
type serverIDs struct{ name, domain, address serverID }

func serversOf(host string) serverIDs {
	return serverIDs{name: identify("name ", strings.TrimPrefix(host, "www.")), domain: identify("domain ", extract.Site(host))}
}

// Unlocated reports whether a task's host must be looked up, and Locate told, before it is asked for anything.
func (f *Frontier) Unlocated(task *Task) bool {
	return f.options.ByAddress && f.options.Delay > 0 && !task.entry.host.located
}

// BeginLookup holds a task's host still until Locate. A look-up costs the host no turn.
func (f *Frontier) BeginLookup(task *Task) {
	h := task.entry.host
	h.locating = true
	f.place(h)
}

// Locate gives a task's host its address. An invalid one means that it has none to go by, as behind a proxy.
func (f *Frontier) Locate(task *Task, address netip.Addr) {
	h := task.entry.host
	h.locating = false
	h.located = true
	if address.IsValid() {
		h.servers.address = identify("address ", address.Unmap().String())
	}
	f.place(h)
}

// crowdedUntil is when a host's servers may be asked, if that is not now.
func (f *Frontier) crowdedUntil(h *host, now time.Time) (until time.Time, crowded bool) {
	until = now
	if name := f.servers[h.servers.name]; name != nil {
		until = later(until, name.readyAt)
	}
	for _, id := range [...]serverID{h.servers.domain, h.servers.address} {
		if s := f.servers[id]; s != nil {
			until = later(until, s.readyAt)
			if s.active >= max(serverRequests, f.options.PerHost) {
				until = later(until, now.Add(recheck))
			}
		}
	}
	return until, until.After(now)
}

// twinBusy reports whether a host's other name has a request under way.
func (f *Frontier) twinBusy(h *host) bool {
	name := f.servers[h.servers.name]
	return name != nil && name.active > h.active
}

// occupy counts a request that begins now against a host's servers, and returns those that vacate must be given.
func (f *Frontier) occupy(h *host, now time.Time) serverIDs {
	ids := h.servers
	if f.options.Delay == 0 {
		ids.domain, ids.address = 0, 0
	}
	for _, id := range [...]serverID{ids.name, ids.domain, ids.address} {
		if id == 0 {
			continue
		}
		if f.servers[id] == nil {
			f.servers[id] = &server{}
		}
		f.servers[id].active++
		f.rest(id, now, f.options.Delay/serverTurns)
	}
	f.placeTwin(h)
	return ids
}

// vacate ends a request, after which the host asked for a pause.
func (f *Frontier) vacate(h *host, ids serverIDs, now time.Time, pause time.Duration) {
	for _, id := range [...]serverID{ids.name, ids.domain, ids.address} {
		if id != 0 {
			f.servers[id].active--
		}
	}
	f.rest(ids.name, now, pause)
	f.placeTwin(h)
}

// rest leaves a server alone for a pause, and for as long again for each other worker that asks it.
func (f *Frontier) rest(id serverID, now time.Time, pause time.Duration) {
	s := f.servers[id]
	s.readyAt = later(s.readyAt, now.Add(pause+min(pause, maxCrawlDelay)*time.Duration(f.rivals[id])))
}

func (f *Frontier) placeTwin(h *host) {
	if twin := f.hosts[h.twin]; twin != nil {
		f.place(twin)
	}
}

// Servers lists the servers that this worker has asked lately, for the ShareServers of the others. It is never nil.
func (f *Frontier) Servers() []byte {
	list := make([]byte, 0, 4*len(f.servers))
	if f.options.Delay == 0 {
		return list
	}
	for id := range f.servers {
		list = binary.LittleEndian.AppendUint32(list, uint32(id))
	}
	return list
}

// ShareServers takes the Servers of each other worker. Workers that ask one server divide its pace evenly.
func (f *Frontier) ShareServers(lists [][]byte) {
	clear(f.rivals)
	for _, list := range lists {
		for ; len(list) >= 4; list = list[4:] {
			f.rivals[serverID(binary.LittleEndian.Uint32(list))]++
		}
	}
}

func (f *Frontier) forgetServers(now time.Time) {
	for id, s := range f.servers {
		if s.active == 0 && now.Sub(s.readyAt) > min(serverMemory, serverTurns*f.options.Delay) {
			delete(f.servers, id)
		}
	}
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
