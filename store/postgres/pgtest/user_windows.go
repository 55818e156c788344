package pgtest

import "os/exec"

func asServerUser(*exec.Cmd) error { return nil }

func handOver(string) error { return nil }
