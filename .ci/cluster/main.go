// Runs real members in network namespaces, under load and faults, and checks what their clients saw.
// ../checks/cluster-faults.sh starts it in a namespace of its own, and removes the namespaces afterwards.
package main

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"time"
)

var (
	launcher        = flag.String("tapekv", "", "the path of ./tapekv")
	work            = flag.String("work", "", "an empty folder")
	namespacePrefix = flag.String("namespace", "", "the start of the names of the members' namespaces")
	seed            = flag.Int64("seed", 1, "chooses the operations, and the order of the faults")
	rounds          = flag.Int("rounds", 1, "with -members, how often each fault happens")
	memberCount     = flag.Int("members", 0, "have 3 or 5 members meet every fault; by default there are three, which then grow to five")
	joinKeys        = flag.Int("join", 0, "in place of the faults, add a member to a cluster with this many keys")
	outage          = flag.Duration("outage", 0, "in place of the faults, leave the cluster without a majority for so long")
	timed           = flag.Bool("timed", false, "fail unless writes resume within 1 s of the leader's death (as a median) or 5 s of the outage's end, or the join takes under 20 s")

	started = time.Now()
)

func main() {
	flag.Parse()
	say("seed %d", *seed)
	createBridge()
	switch {
	case *joinKeys > 0:
		found(3)
		checkJoins(*joinKeys, "d")
	case *outage > 0:
		checkOutage(*outage)
	case *memberCount > 0:
		found(*memberCount)
		checkFaults(allFaults, *rounds)
		if *timed {
			checkFailoverTime()
		}
	default:
		checkGrowth()
	}
	killMembers()
}

func killMembers() {
	for _, m := range members {
		m.kill()
	}
}

func say(format string, arguments ...any) {
	fmt.Printf("[%5.1f] %s\n", time.Since(started).Seconds(), fmt.Sprintf(format, arguments...))
}

func fail(format string, arguments ...any) {
	say("FAILED with seed %d: %s", *seed, fmt.Sprintf(format, arguments...))
	killMembers()
	os.Exit(1)
}

func check(err error) {
	if err != nil {
		fail("%v", err)
	}
}

func run(command ...string) string {
	output, err := exec.Command(command[0], command[1:]...).CombinedOutput()
	if err != nil {
		fail("%v: %v: %s", command, err, output)
	}
	return string(output)
}

func eventually(what string, holds func() bool) {
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			fail("waited five minutes in vain until %s", what)
		}
	}
}
