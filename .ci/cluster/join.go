package main

import (
	"fmt"
	"strings"
	"sync/atomic"
	"time"
)

// checkJoin adds a fourth member to three that hold keyCount keys, while clients read and write.
func checkJoin(keyCount int) {
	for _, id := range []string{"a", "b", "c"} {
		addMember(id)
	}
	for _, m := range members {
		m.start()
	}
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
	newcomer := addMember("d")
	newcomer.start()
	eventually("d waits to be added", func() bool {
		_, health := newcomer.get("/health")
		return strings.Contains(health, `"role":"joining"`)
	})
	joining := time.Now()
	run(*launcher, "cluster", "add", newcomer.item(), "--url", "tapekv://"+leader.others()[0].address())
	awaitAll()
	joined.Store(true)
	took := time.Since(joining)
	say("d joined in %.1f s, during %d overwrites", took.Seconds(), <-overwritten)
	fmt.Print(run("grep", "copied", newcomer.folder+".log"))
	if *timed && took > 20*time.Second {
		fail("that is more than 20 s")
	}
	load.stop()
	load.verify()
	fmt.Print(run(*launcher, "cluster", "status", "--url", "tapekv://"+newcomer.address()))
	checkEqualContents()
	if held := newcomer.metric("keys"); held <= keyCount {
		fail("d holds only %d keys", held)
	}
	say("the leader's Raft log takes %s", strings.Fields(run("du", "-sh", leader.folder+"/raft"))[0])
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
