package org.apache.pinot.segment.local.upsert.kit.unapplied;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.spec.X509EncodedKeySpec;
import java.util.Base64;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import javax.crypto.Cipher;
import javax.crypto.CipherInputStream;
import javax.crypto.CipherOutputStream;
import javax.crypto.KeyGenerator;
import javax.crypto.SecretKey;
import javax.crypto.spec.GCMParameterSpec;

/** Text that only the holder of one key can read, on its way through ZooKeeper. */
public final class SealedBox {
  private static final String WRAPPING = "RSA/ECB/OAEPWithSHA-256AndMGF1Padding";
  private static final int KEY_BITS = 3072;

  private final KeyPair keys;

  /** Makes a key, which lasts as long as this object. */
  public SealedBox() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("RSA");
    generator.initialize(KEY_BITS);
    keys = generator.generateKeyPair();
  }

  /** What a sender needs. */
  public String address() {
    return Base64.getEncoder().encodeToString(keys.getPublic().getEncoded());
  }

  public static String seal(String address, String text)
      throws GeneralSecurityException, IOException {
    SecretKey once = KeyGenerator.getInstance("AES").generateKey();
    Cipher wrapping = Cipher.getInstance(WRAPPING);
    wrapping.init(
        Cipher.WRAP_MODE,
        KeyFactory.getInstance("RSA")
            .generatePublic(new X509EncodedKeySpec(Base64.getDecoder().decode(address))));
    ByteArrayOutputStream box = new ByteArrayOutputStream();
    box.writeBytes(wrapping.wrap(once));
    try (OutputStream out =
        new DeflaterOutputStream(new CipherOutputStream(box, cipher(Cipher.ENCRYPT_MODE, once)))) {
      out.write(text.getBytes(StandardCharsets.UTF_8));
    }
    return Base64.getEncoder().encodeToString(box.toByteArray());
  }

  public String open(String sealed) throws GeneralSecurityException, IOException {
    InputStream box = new ByteArrayInputStream(Base64.getDecoder().decode(sealed));
    Cipher wrapping = Cipher.getInstance(WRAPPING);
    wrapping.init(Cipher.UNWRAP_MODE, keys.getPrivate());
    Key once = wrapping.unwrap(box.readNBytes(KEY_BITS / Byte.SIZE), "AES", Cipher.SECRET_KEY);
    try (InputStream in =
        new InflaterInputStream(new CipherInputStream(box, cipher(Cipher.DECRYPT_MODE, once)))) {
      return new String(in.readAllBytes(), StandardCharsets.UTF_8);
    }
  }

  /** A key serves one text, so the nonce need not vary. */
  private static Cipher cipher(int mode, Key once) throws GeneralSecurityException {
    Cipher cipher = Cipher.getInstance("AES/GCM/NoPadding");
    cipher.init(mode, once, new GCMParameterSpec(128, new byte[12]));
    return cipher;
  }
}
