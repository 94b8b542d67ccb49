import asyncio
import datetime
import os
import unittest
from concurrent.futures import ThreadPoolExecutor

import redis
import redis.asyncio

URL = os.environ["REDIS_URL"]


class RedisPyTest(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(redis.Redis.from_url(URL))
        self.client.flushdb()

    def test_strings_and_expiry(self):
        client = self.client
        self.assertTrue(client.set(b"\xff\0", bytes(range(256)), ex=datetime.timedelta(hours=1), nx=True))
        self.assertIsNone(client.set(b"\xff\0", "other", nx=True))
        self.assertAlmostEqual(client.ttl(b"\xff\0"), 3600, delta=100)
        self.assertEqual(client.getex(b"\xff\0", persist=True), bytes(range(256)))
        self.assertEqual(client.ttl(b"\xff\0"), -1)
        self.assertEqual(client.incrbyfloat("price", 10.5), 10.5)
        self.assertEqual(client.mget("price", "absent"), [b"10.5", None])

    def test_pipeline_and_scan(self):
        with self.client.pipeline() as pipeline:  # A transaction, by default.
            for i in range(5000):
                pipeline.set(f"key:{i}", i)
            self.assertEqual(pipeline.execute(), [True] * 5000)
        self.assertEqual(set(self.client.scan_iter("key:49?")), {b"key:%d" % i for i in range(490, 500)})

    def test_watch_loses_no_update(self):
        def increment(pipeline):
            count = int(pipeline.get("count") or 0)
            pipeline.multi()
            pipeline.set("count", count + 1)

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(lambda _: self.client.transaction(increment, "count"), range(200)))
        self.assertEqual(self.client.get("count"), b"200")

    def test_server_commands(self):
        client = self.client
        client.set("a", 1, ex=1000)
        self.assertEqual(client.info()["db0"], {"keys": 1, "expires": 1, "avg_ttl": 0})
        self.assertEqual(client.config_get("databases"), {"databases": "16"})
        self.assertIn("redis-py", client.client_info()["lib-name"])
        self.assertIn(client.client_id(), [int(row["id"]) for row in client.client_list()])
        self.assertEqual(client.command()["get"]["arity"], 2)
        self.assertAlmostEqual(client.time()[0], datetime.datetime.now().timestamp(), delta=100)

    def test_collections(self):
        client = self.client
        client.hset("hash", mapping={"a": 1, "b": 2})
        self.assertEqual(client.hgetall("hash"), {b"a": b"1", b"b": b"2"})
        client.zadd("sorted", {"a": 1.5, "b": -1})
        self.assertEqual(client.zpopmin("sorted")[0][-1], -1.0)
        client.rpush("list", "job")
        self.assertEqual(list(client.blpop("list", 1)), [b"list", b"job"])

    def test_missing_types_get_a_plain_error(self):
        with self.assertRaisesRegex(redis.ResponseError, "has no HyperLogLog"):
            self.client.pfadd("h", "element")
        self.assertTrue(self.client.ping())

    def test_asyncio(self):
        async def count():
            async with redis.asyncio.Redis.from_url(URL) as client:
                return await asyncio.gather(*(client.incr("n") for _ in range(20)))

        self.assertEqual(sorted(asyncio.run(count())), list(range(1, 21)))


if __name__ == "__main__":
    unittest.main()
