"""What the chart renders. tests/e2e/install_test.cc installs it."""

import json
import re
import tempfile
import unittest
from pathlib import Path

from tools import ROOT, Failed, Manifest, of_kind, parse, run

CHART = ROOT / "charts" / "stowage"
WEBHOOKS = "MutatingWebhookConfiguration"
READ = {"get", "list", "watch"}


def render(*values: str, namespace: str = "system") -> list[Manifest]:
    flags = [f"--set={value}" for value in ("crds.install=false", *values)]
    return parse(run("helm", "template", "stowage", CHART, f"--namespace={namespace}", *flags))


def container(workload: Manifest) -> Manifest:
    return dict(workload["spec"]["template"]["spec"]["containers"][0])


def rights(roles: list[Manifest]) -> set[tuple[str, str]]:
    return {(resource, verb) for role in roles for rule in role["rules"]
            for resource in rule["resources"] for verb in rule["verbs"]}


def identities(manifests: list[Manifest]) -> set[tuple[str, str, str]]:
    return {(each["kind"], each["metadata"].get("namespace", ""), each["metadata"]["name"])
            for each in manifests}


class ChartTest(unittest.TestCase):
    def test_the_crds_are_those_of_the_crds_folder_and_are_kept(self) -> None:
        rendered = of_kind(render("crds.install=true"), "CustomResourceDefinition")
        sources = [parse(path.read_text())[0] for path in sorted(ROOT.glob("crds/*.yaml"))]
        self.assertEqual(len(rendered), 3)
        for crd, source in zip(rendered, sources):
            self.assertTrue(crd["spec"] == source["spec"], crd["metadata"]["name"])
            self.assertEqual(crd["metadata"]["annotations"]["helm.sh/resource-policy"], "keep")

    def test_every_mention_of_the_version_agrees(self) -> None:
        version = re.findall(r"stowage VERSION (\S+)", (ROOT / "CMakeLists.txt").read_text())[0]
        self.assertEqual(container(of_kind(render(), "Deployment")[0])["image"], f"stowage:{version}")
        self.assertIn(f"stowage:{version}\n", (ROOT / "examples/sidecar/shop.yaml").read_text())

    def test_the_default_memory_request_suits_the_mode_and_never_exceeds_a_limit(self) -> None:
        for values, request in (((), "640Mi"), (("mode=sidecar",), "128Mi"),
                                (("resources.requests.memory=1Gi",), "1Gi"),
                                (("resources.limits.memory=256Mi",), None)):
            jobs = of_kind(render(*values), "Job")
            self.assertEqual(container(jobs[0])["resources"]["requests"].get("memory"), request)

    def test_no_role_reaches_secrets_or_has_a_wildcard(self) -> None:
        for mode in ("cluster", "sidecar"):
            granted = rights(of_kind(render(f"mode={mode}"), "Role", "ClusterRole"))
            words = {word for right in granted for word in right}
            self.assertIn("pods/binding", words)
            self.assertFalse(words & {"*", "secrets", "configmaps", "pods/exec", "escalate"})

    def test_outside_its_namespace_a_sidecar_writes_only_ledgers_unless_asked(self) -> None:
        for values, written in (((), {"nodeledgers"}),
                                (("sidecar.bindVolumes=true",), {"nodeledgers", "persistentvolumes"})):
            roles = of_kind(render("mode=sidecar", "rbac.aggregate=false", *values), "ClusterRole")
            self.assertEqual({resource for resource, verb in rights(roles) if verb not in READ},
                             written)

    def test_the_placement_reader_only_reads_and_is_given_to_nobody(self) -> None:
        name = "stowage:placement-reader"
        manifests = render()
        role, = (each for each in of_kind(manifests, "ClusterRole") if each["metadata"]["name"] == name)
        self.assertLessEqual({("nodes", "list"), ("volumeattachments", "list"),
                              ("deviceclasses", "list")}, rights([role]))
        self.assertLessEqual({verb for _, verb in rights([role])}, READ)
        self.assertNotIn("aggregate-to", json.dumps(role))
        self.assertNotIn(name, json.dumps(of_kind(manifests, "RoleBinding", "ClusterRoleBinding")))

    def test_the_metrics_port_is_open_to_three_sorts_of_namespace(self) -> None:
        manifests = render("port=9000")
        policy = of_kind(manifests, "NetworkPolicy")[0]["spec"]
        self.assertEqual(policy["podSelector"], of_kind(manifests, "Deployment")[0]["spec"]["selector"])
        self.assertEqual(policy["policyTypes"], ["Ingress"])
        self.assertEqual(policy["ingress"][:1], [{
            "ports": [{"protocol": "TCP", "port": 9000}],
            "from": [{"podSelector": {}},
                     {"namespaceSelector": {"matchLabels": {"kubernetes.io/metadata.name": "monitoring"}}},
                     {"namespaceSelector": {"matchLabels": {"metrics": "enabled"}}}]}])

    def test_the_webhook_fails_open_and_is_called_only_for_new_pods_of_labelled_namespaces(self) -> None:
        configuration, = of_kind(render("excludeNamespaces={legacy}"), WEBHOOKS)
        webhook, = configuration["webhooks"]
        self.assertEqual(configuration["metadata"]["name"], "stowage")
        self.assertEqual((webhook["failurePolicy"], webhook["timeoutSeconds"]), ("Ignore", 2))
        self.assertEqual([(rule["operations"], rule["resources"]) for rule in webhook["rules"]],
                         [(["CREATE"], ["pods"])])
        self.assertEqual(webhook["namespaceSelector"], {
            "matchLabels": {"stowage.dev/enabled": "true"},
            "matchExpressions": [{"key": "kubernetes.io/metadata.name", "operator": "NotIn",
                                  "values": ["kube-system", "legacy"]}]})
        self.assertNotIn("caBundle", webhook["clientConfig"])

    def test_the_webhook_leads_to_the_one_port_that_is_open_to_all(self) -> None:
        manifests = render("webhook.port=10250", "webhook.name=second")
        wanted = of_kind(manifests, WEBHOOKS)[0]["webhooks"][0]["clientConfig"]["service"]
        service, = (each for each in of_kind(manifests, "Service")
                    if each["metadata"]["name"] == wanted["name"])
        deployment = of_kind(manifests, "Deployment")[0]
        port, = service["spec"]["ports"]
        self.assertEqual((wanted["namespace"], wanted["port"]), ("system", port["port"]))
        self.assertEqual(service["spec"]["selector"], deployment["spec"]["selector"]["matchLabels"])
        self.assertIn({"name": port["targetPort"], "containerPort": 10250}, container(deployment)["ports"])
        self.assertLessEqual({"--webhook-listen=:10250", "--webhook-name=second"},
                             set(container(deployment)["args"]))
        self.assertEqual(of_kind(manifests, "NetworkPolicy")[0]["spec"]["ingress"][1:],
                         [{"ports": [{"protocol": "TCP", "port": 10250}]}])
        self.assertEqual([rule["resourceNames"] for role in of_kind(manifests, "ClusterRole")
                          for rule in role["rules"] if "mutatingwebhookconfigurations" in rule["resources"]],
                         [["second"]])

    def test_without_the_webhook_nothing_of_it_remains(self) -> None:
        for value in ("webhook.enabled=false", "mode=sidecar"):
            self.assertNotIn("webhook", json.dumps(render(value)).lower())

    def test_a_release_that_lacks_the_webhooks_values_gets_their_defaults(self) -> None:
        self.assertEqual(render("webhook=null"), render())

    def test_the_network_policy_can_be_widened_or_left_out(self) -> None:
        wider = of_kind(render("networkPolicy.extraPeers[0].ipBlock.cidr=10.0.0.0/8"), "NetworkPolicy")
        self.assertEqual(wider[0]["spec"]["ingress"][0]["from"][3:], [{"ipBlock": {"cidr": "10.0.0.0/8"}}])
        for value in ("networkPolicy.enabled=false", "mode=sidecar"):
            self.assertEqual(of_kind(render(value), "NetworkPolicy"), [])

    def test_openshift_is_left_to_assign_the_ids_unless_they_were_chosen(self) -> None:
        def security(*flags: str) -> Manifest:
            text = run("helm", "template", CHART, "--show-only=templates/operator.yaml", *flags)
            return dict(container(of_kind(parse(text), "Deployment")[0])["securityContext"])

        openshift = "--api-versions=security.openshift.io/v1"
        self.assertEqual(security().keys() - security(openshift).keys(), {"runAsUser", "runAsGroup"})
        self.assertEqual(security(openshift, "--set=securityContext.runAsUser=7")["runAsUser"], 7)

    def test_sidecars_and_a_cluster_wide_release_share_no_object(self) -> None:
        releases = [render(), render("mode=sidecar", namespace="a"),
                    render("mode=sidecar", namespace="b")]
        everything = [manifest for release in releases for manifest in release]
        self.assertEqual(len(identities(everything)), len(everything))

    def test_the_uninstall_hook_leaves_other_instances_pods_alone(self) -> None:
        for value, flag in (("excludeNamespaces={shop}", "--exclude-namespace=shop"),
                            ("mode=sidecar", "--namespace=system")):
            hooks = {job["metadata"]["annotations"]["helm.sh/hook"]: container(job)["args"]
                     for job in of_kind(render(value), "Job")}
            self.assertEqual(hooks, {"post-delete": ["release-finalizers", flag]})

    def test_values_reach_the_operator(self) -> None:
        digest = "sha256:" + "a" * 64
        manifests = render("health.healthyDeadline=90s", "faults.threshold=7", "port=9000",
                           "extraArgs={--context=a: b}", f"image.digest={digest}",
                           "priorityClassName=mine", "placementStrategy=Spread",
                           "pullAhead.enabled=false", "pullAhead.maxPulls=7")
        operator = container(of_kind(manifests, "Deployment")[0])
        self.assertLessEqual({"--healthy-deadline=90s", "--fault-threshold=7", "--listen=:9000",
                              "--context=a: b", "--placement-strategy=Spread",
                              "--pull-ahead=false", "--max-pulls-ahead=7"}, set(operator["args"]))
        self.assertEqual(operator["image"], f"stowage@{digest}")
        self.assertEqual(operator["readinessProbe"]["httpGet"]["port"], 9000)
        self.assertEqual(of_kind(manifests, "PriorityClass"), [])

    def test_a_bad_value_is_refused_by_name(self) -> None:
        for value, named in (("replicas=3", "replicas"), ("mode=side", "mode"),
                             ("placementStrategy=tight", "placementStrategy"),
                             ("webhook.port=8080", "webhook.port"),
                             ("health.healthyDeadline=600", "healthyDeadline"),
                             ("excludeNamespaces={Not_A_Name}", "excludeNamespaces"),
                             ("mode=sidecar,serviceMonitor.enabled=true", "serviceMonitor")):
            with self.subTest(value), self.assertRaisesRegex(Failed, named):
                render(value)

    def test_an_application_chart_can_include_the_sidecar(self) -> None:
        with tempfile.TemporaryDirectory() as folder:
            parent = Path(folder)
            (parent / "templates").mkdir()
            run("helm", "package", CHART, "--destination", parent / "charts")
            (parent / "Chart.yaml").write_text("{apiVersion: v2, name: shop, version: 1.0.0}")
            (parent / "values.yaml").write_text("stowage: {mode: sidecar, crds: {install: false}}")
            (parent / "templates" / "pod.yaml").write_text(
                'kind: Pod\ninitContainers:\n{{ include "stowage.sidecar" .Subcharts.stowage }}\n'
                'volumes:\n{{ include "stowage.sidecarVolume" .Subcharts.stowage }}')
            manifests = parse(run("helm", "template", "shop", parent, "--namespace=shop"))
            scraped = run("helm", "template", "shop", parent, "--set=stowage.sidecar.metrics=true",
                          "--set=stowage.sidecar.bindVolumes=true")
        sidecar = of_kind(manifests, "Pod")[0]["initContainers"][0]
        self.assertEqual(sidecar["restartPolicy"], "Always")
        self.assertIn("--namespace=shop", sidecar["args"])
        self.assertIn("--serve-metrics=false", sidecar["args"])
        self.assertNotIn("--serve-metrics", scraped)
        self.assertIn("--bind-volumes=false", sidecar["args"])
        self.assertNotIn("--bind-volumes", scraped)
        self.assertEqual(of_kind(manifests, "Deployment"), [])

        # The example is run on a real kubelet, so its token is known to work.
        example = parse((ROOT / "examples/sidecar/shop.yaml").read_text())[0]["spec"]["template"]["spec"]
        self.assertEqual(sidecar["volumeMounts"], example["initContainers"][0]["volumeMounts"])
        self.assertEqual(of_kind(manifests, "Pod")[0]["volumes"], example["volumes"])
        self.assertIs(of_kind(manifests, "ServiceAccount")[0]["automountServiceAccountToken"], False)

    def test_monitoring_is_optional_and_finds_the_operator(self) -> None:
        kinds = ("ServiceMonitor", "PrometheusRule", "ConfigMap")
        self.assertEqual(of_kind(render(), *kinds), [])
        manifests = render("serviceMonitor.enabled=true", "prometheusRule.enabled=true",
                           "grafanaDashboard.enabled=true")
        service, monitor, rules, dashboard = (of_kind(manifests, kind)[0]
                                              for kind in ("Service", *kinds))
        self.assertLessEqual(monitor["spec"]["selector"]["matchLabels"].items(),
                             service["metadata"]["labels"].items())
        self.assertEqual(monitor["spec"]["endpoints"][0]["port"], service["spec"]["ports"][0]["name"])
        self.assertEqual(rules["spec"], parse((CHART / "files/alerts.yaml").read_text())[0])
        self.assertEqual(dashboard["metadata"]["labels"]["grafana_dashboard"], "1")
        self.assertEqual(json.loads(dashboard["data"]["stowage.json"])["uid"], "stowage")

    def test_every_query_of_the_dashboard_parses(self) -> None:
        panels = json.loads((CHART / "files/dashboard.json").read_text())["panels"]
        queries = [target["expr"].replace("$__rate_interval", "5m")
                   for panel in panels for target in panel["targets"]]
        rules = [{"record": f"query_{index}", "expr": query} for index, query in enumerate(queries)]
        report = run("promtool", "check", "rules", "/dev/stdin",
                     stdin=json.dumps({"groups": [{"name": "dashboard", "rules": rules}]}))
        self.assertIn(f"{len(queries)} rules found", report)

    def test_the_dashboard_and_the_alerts_use_only_metrics_that_exist(self) -> None:
        exported = re.findall(r'"(stowage_\w+)"', (ROOT / "adapters/metrics/prometheus.cc").read_text())
        for name in ("dashboard.json", "alerts.yaml"):
            used = re.findall(r"\b(stowage_\w+?)(?:_bucket)?\b", (CHART / "files" / name).read_text())
            self.assertEqual(set(used) - set(exported), set())
            self.assertIn("stowage_leader", used)
