package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// checkJoins adds members to a cluster that holds keyCount keys, while clients read and write.
func checkJoins(keyCount int, ids ...string) {
	leader := awaitAll()
	loading := time.Now()
	fill(leader, 0, keyCount)
	write(leader, "largest", strings.Repeat("x", 64<<20))
	say("loaded %d keys, and a value of 64 MiB, in %.1f s", keyCount, time.Since(loading).Seconds())

	load := startWorkload(2)
	var joined atomic.Bool
	overwritten := make(chan int)
	go func() {
		count := 0
		for ; !joined.Load(); time.Sleep(20 * time.Millisecond) {
			fill(leader, count%(keyCount-1000), 1000)
			count += 1000
		}
		overwritten <- count
	}()
	for _, id := range ids {
		join(addMember(id), leader.others()[0], keyCount)
	}
	joined.Store(true)
	say("meanwhile %d keys were overwritten", <-overwritten)
	load.stop()
	load.verify()
	checkEqualContents()
	leader.insist("DEL", "largest")
	say("the leader's Raft log takes %s", strings.Fields(run("du", "-sh", leader.folder+"/raft"))[0])
}

func join(newcomer, through *member, keyCount int) {
	newcomer.start()
	eventually(newcomer.id+" waits to be added", func() bool {
		_, health := newcomer.get("/health")
		return strings.Contains(health, `"role":"joining"`)
	})
	joining := time.Now()
	run(*launcher, "cluster", "add", newcomer.item(), "--url", "tapekv://"+through.address())
	awaitAll()
	took := time.Since(joining)
	say("%s joined in %.1f s", newcomer.id, took.Seconds())
	fmt.Print(run("grep", "copied", newcomer.folder+".log"))
	if *timed && took > 20*time.Second {
		fail("that is more than 20 s")
	}
	if held := newcomer.metric("keys"); held <= keyCount {
		fail("%s holds only %d keys", newcomer.id, held)
	}
}

// fill writes keys with values of 100 bytes, a thousand to a command and ten commands to a pipeline, and repeats what an election interrupts.
func fill(m *member, first, count int) {
	c, err := dial(m.address())
	check(err)
	defer c.close()
	value := fmt.Sprintf("%0100d", time.Now().UnixNano())
	for start := first; start < first+count; start += 10_000 {
		end := min(start+10_000, first+count)
		eventually("a pipeline succeeds", func() bool {
			for i := start; i < end; i += 1000 {
				command := []string{"MSET"}
				for key := i; key < min(i+1000, end); key++ {
					command = append(command, fmt.Sprintf("key:%012d", key), value)
				}
				c.send(command...)
			}
			succeeded := true
			for i := start; i < end; i += 1000 {
				if _, err := c.receive(); hasPrefix(err, "TRYAGAIN") || hasPrefix(err, "UNKNOWN") {
					succeeded = false
				} else {
					check(err)
				}
			}
			return succeeded
		})
	}
}
