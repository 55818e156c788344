package pgtest

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"testing"
	"time"
)

// Far gives the address of a relay to the server, through which a round trip takes so much longer.
func (s *Server) Far(tb testing.TB, roundTrip time.Duration) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	s.must(err)
	tb.Cleanup(func() { s.must(listener.Close()) })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			server, err := net.Dial("tcp", s.Addr)
			if err != nil {
				_ = client.Close()
				continue
			}
			go carry(client, server, roundTrip/2)
			go carry(server, client, roundTrip/2)
		}
	}()
	return listener.Addr().String()
}

func carry(from, to net.Conn, delay time.Duration) {
	type packet struct {
		due  time.Time
		data []byte
	}
	line := make(chan packet, 1024)
	defer close(line)
	go func() {
		defer to.Close()
		for p := range line {
			time.Sleep(time.Until(p.due))
			_, _ = to.Write(p.data) // The other direction sees that the connection has ended.
		}
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := from.Read(buffer)
		if err != nil {
			return
		}
		line <- packet{time.Now().Add(delay), append([]byte(nil), buffer[:n]...)}
	}
}

// CPU is the time that the server's processes have used so far. It needs Linux.
func (s *Server) CPU() (used time.Duration) {
	const tick = 10 * time.Millisecond
	pid := s.process.Process.Pid
	children, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/children", pid))
	s.must(err)
	for _, process := range append(strings.Fields(string(children)), strconv.Itoa(pid)) {
		stat, err := os.ReadFile("/proc/" + process + "/stat")
		if err != nil {
			continue // It has ended, and counts among its parent's children.
		}
		for _, field := range strings.Fields(string(stat))[13:17] { // user and system time, its own and its children's
			ticks, _ := strconv.Atoi(field)
			used += time.Duration(ticks) * tick
		}
	}
	return used
}
