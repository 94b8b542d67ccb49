"""What redis-py makes of the commands that describe the server."""

import os
import unittest

import redis
from redis._parsers import CommandsParser


class OperatorTest(unittest.TestCase):
    def setUp(self):
        self.redis = redis.Redis.from_url(os.environ["REDIS_URL"], decode_responses=True)
        self.addCleanup(self.redis.close)

    def test_the_cluster_client_finds_keys(self):
        parser = CommandsParser(self.redis)
        for line, keys in {
            "GET a": ["a"],
            "MSET a 1 b 2": ["a", "b"],
            "ZUNIONSTORE d 2 a b": ["a", "b", "d"],
            "MEMORY USAGE a": ["a"],
            "PING": [],
            "CONFIG GET port": [],
        }.items():
            self.assertEqual(keys, sorted(parser.get_keys(self.redis, *line.split()) or []), line)

    def test_monitor_and_slowlog_parse(self):
        self.redis.config_set("slowlog-log-slower-than", 0)
        self.addCleanup(self.redis.config_set, "slowlog-log-slower-than", 10000)
        with self.redis.monitor() as monitor:
            self.redis.get("watched")
            while (seen := monitor.next_command())["command"] != "GET watched":
                pass
        self.assertEqual((0, "127.0.0.1"), (seen["db"], seen["client_address"]))
        self.assertIn("GET watched", str(self.redis.slowlog_get()))
        self.assertGreater(self.redis.info("commandstats")["cmdstat_get"]["calls"], 0)


if __name__ == "__main__":
    unittest.main()
