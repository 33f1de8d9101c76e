#include "domain/catalogue/secrets.hpp"

#include <gtest/gtest.h>

namespace gfxstack::catalogue {
namespace {

const Secrets& known_secrets() {
  static const Secrets kSecrets{data::DataFiles()};
  return kSecrets;
}

TEST(Secrets, AreMaskedInCommands) {
  for (const auto& [text, shown] : std::vector<std::pair<std::string, std::string>>{
           {"pip install git+https://me:pw@host/r@main", "pip install git+https://***@host/r@main"},
           {"git clone https://token@host/r", "git clone https://***@host/r"},
           {"curl https://me:p/w@host/a", "curl https://***@host/a"},
           {"curl https://$USER:pw@host", "curl https://$USER:***@host"},
           {"wget 'https://host/a?x=1&sig=abc' b", "wget 'https://host/a?x=1&sig=***' b"},
           {"HF_TOKEN=abc DB_PASSWORD='a b' make", "HF_TOKEN=*** DB_PASSWORD='***' make"},
           {"hf auth login --token abc --api-key=def", "hf auth login --token *** --api-key=***"},
           {"curl -u me:pw -H 'Authorization: Bearer abc' x", "curl -u *** -H 'Authorization: ***' x"},
           {"echo ghp_AbCdEf123456 >t", "echo *** >t"}})
    EXPECT_EQ(known_secrets().mask(text), shown);
}

TEST(Secrets, OrdinaryCommandsStayAsTheyAre) {
  for (const char* text :
       {"pip install hf_transfer tiktoken==0.7 sk-learn", "git clone ssh://git@host/r",
        "curl https://me:${TOKEN}@host:8443/a@b", "docker://host:5000/a:1@sha256:00", "docker://ubuntu:24.04@sha256:00",
        "HF_TOKEN=$T make", "apt-key add --keyring /k", "TOKENIZERS_PARALLELISM=false", "useradd -u 1000 me",
        "curl -H \"Authorization: Bearer $T\" x", "http://[::1]/a@b"})
    EXPECT_EQ(known_secrets().mask(text), text);
}

TEST(Secrets, ABuildArgumentIsHiddenWhateverItsName) {
  ArgumentMask mask(known_secrets());
  for (const auto& [name, value] :
       {std::pair("T", "hunter22"), {"GPU_ARCHS", "gfx942"}, {"PREFIX", "/opt/app"}, {"N", "3.12.1"}})
    mask.add(name, value);
  EXPECT_EQ(mask.apply("get https://host/hunter22/gfx942 /opt/app 3.12.1"),
            "get https://host/${T}/gfx942 /opt/app 3.12.1");
}

TEST(Secrets, FilesAreKnownByNameOrContent) {
  for (const char* path : {".env", "a/.env.production", "home/.netrc", "x/.aws/credentials", "id_ed25519"})
    EXPECT_TRUE(known_secrets().is_secret_file(path, "")) << path;
  EXPECT_TRUE(known_secrets().is_secret_file("deploy", "-----BEGIN OPENSSH PRIVATE KEY-----\n"));
  for (const char* path : {".env.example", "my.env", "id_ed25519.pub", "credentials", "ca.pem"})
    EXPECT_FALSE(known_secrets().is_secret_file(path, "-----BEGIN CERTIFICATE-----\n")) << path;
}

}  // namespace
}  // namespace gfxstack::catalogue
