import os
import subprocess
import sys

from tests.harness import Service


def test_the_diagnosis_examples_work(service):
    paths = service.call("GET", "/openapi.json")["paths"]
    for path in ("/v1/diagnose", "/v1/diagnose/batch"):
        example = paths[path]["post"]["requestBody"]["content"]["application/json"]["example"]
        answer = service.call("POST", path, json=example)
        assert answer.get("results", [answer])[0]["faults"] == ["inner_race"]


def test_schemathesis_finds_no_server_error_and_no_answer_off_its_schema(tmp_path):
    checks = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
    examples = str(int(os.environ.get("BRINELL_TEST_EXAMPLES", 60)) // 6)
    with Service(tmp_path, start_worker=False) as own:
        command = [
            sys.executable,
            "-m",
            "schemathesis.cli",
            "run",
            f"{own.url}/openapi.json",
            "--checks",
            checks,
        ]
        command += ["--seed", "1", "--max-examples", examples, "--suppress-health-check", "all"]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-6000:]
    assert "passed" in done.stdout
    assert "Traceback" not in own.log.read_text()
